import { chmodSync } from "node:fs";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { sendError, startService } from "../../packages/models/src/testing/service.ts";
import { eventually, FRIDAY, handbook, labelled, longNote, open, QUESTION, withoutBrowser } from "../support/canvas.ts";
import { LIBRARY, withModel } from "../support/patterns.ts";
import { note, type Sandbox } from "../support/sandbox.ts";

const NOTES = { "fields/ops/deploying.md": longNote("Deploying", FRIDAY) };
const ANSWER = "Nobody is there on Saturdays.";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const ended = (page: Page, status: string) => page.locator(".heading .status", { hasText: status }).waitFor();
const gitState = (repo: Sandbox) => [repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain", "-uall")];

/** Goes from a run that has ended to the commit that accepts it. */
async function acceptShown(page: Page, repo: Sandbox): Promise<void> {
  const before = repo.git("rev-parse", "HEAD");
  await ended(page, "completed");
  await page.locator(".heading").getByRole("link", { name: "Review" }).click();
  await page.getByRole("button", { name: /^Accept \d+/ }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await page
    .getByText(/Accepted \d/)
    .first()
    .waitFor();
  expect(repo.git("rev-parse", "HEAD")).not.toBe(before);
}

describe.skipIf(withoutBrowser)("Live", () => {
  it("commits an answer or a thought, or says why not and changes nothing", async () => {
    const repo = handbook()
      .withProposer()
      .write({ "fields/ops/draft.md": longNote("Draft", FRIDAY) });
    const about = { ...QUESTION.placements[2], scope_id: "ops/draft" };
    const run = repo.propose("ops", { ...QUESTION, placements: [...QUESTION.placements.slice(0, 2), about] });
    const { page, ask } = await open(repo, "live");
    const dialog = page.getByRole("dialog");
    let before = gitState(repo);
    await press(page, "Answer");
    await labelled(page, "Your answer").fill(ANSWER);
    await press(page, "Save the answer");
    await dialog.getByText("fields/ops/draft.md, which you have not committed").waitFor();
    expect(gitState(repo)).toEqual(before);

    // While the hook waits, the answer is on disk and in no commit.
    const [hook, gate] = [".git/hooks/pre-commit", ".git/gate"];
    repo
      .commit()
      .write({ [hook]: `#!/bin/sh\nuntil [ -e ${gate} ]; do sleep 0.1; done\necho Not today. >&2\nexit 1\n` });
    chmodSync(repo.path(hook), 0o755);
    before = gitState(repo);
    await press(page, "Save the answer");
    await eventually(async () => expect(JSON.stringify(await ask("picture"))).toContain("Nobody is there"));
    expect((await ask(`lanes?run=${run}&depth=1`)).lanes[0].beats).toMatchObject([{ answered: false }]);
    await page.keyboard.press("Escape");
    repo.write({ [gate]: "" });
    await labelled(page, "Failures").getByText("Not today.").waitFor();
    expect([await page.getByText("answered").count(), gitState(repo)]).toEqual([0, before]);
    await press(page, "Dismiss");

    await labelled(page, "Your thought").fill("Nobody asked support.");
    await press(page, "Add");
    await labelled(page, "Add a thought").getByText("Not today.").waitFor();
    expect([await labelled(page, "Failures").count(), gitState(repo)]).toEqual([0, before]);

    repo.delete(hook);
    await press(page, "Add");
    await page.getByText("Committed to your branch.").waitFor();
    await press(page, "Finish your answer");
    await press(page, "Save the answer");
    await page.getByText("answered").waitFor();
    expect(repo.git("log", "-2", "--format=%s").split("\n")).toEqual([
      "Answer: Why not on Fridays?",
      "Add to ops: Nobody asked support.",
    ]);
    expect([repo.git("show", "HEAD").includes(ANSWER), repo.git("status", "--porcelain")]).toEqual([true, ""]);
  });

  it("keeps its run and half-typed text over Esc, a reload and a restart, and shows every failure", async () => {
    const repo = handbook(NOTES).withProposer();
    await withModel(repo, () => "");
    const first = repo.propose("ops", QUESTION);
    const { page, port, stop } = await open(repo, "live");
    await page.waitForURL(`**/#/live?run=${first}`);
    const link = page.url();
    const second = repo.propose("ops", note("Newer.", "ops"));
    await page.waitForURL(`**/#/live?run=${second}`);
    await page.goto(link);

    await labelled(page, "Your thought").fill("Half a thought");
    for (const [work, box] of [
      ["/think", "Question"],
      ["/do", "Instruction"],
    ]) {
      await labelled(page, "Program").selectOption(work);
      await labelled(page, box).fill(`Half of the ${box}`);
    }
    await press(page, "Answer");
    await labelled(page, "Your answer").fill("Half an answer");
    await page.keyboard.press("Escape");
    await page.reload();
    await page.getByRole("button", { name: "Finish your answer" }).waitFor();

    await stop();
    const restarted = repo.start("--json", "ui", "--port", String(port));
    try {
      const printed = await new Promise((resolve) => restarted.child.stdout.once("data", resolve));
      await page.getByText("a new address each time that it starts").waitFor();
      await Promise.all([page.waitForEvent("load"), page.goto(JSON.parse(String(printed)).url).catch(() => undefined)]);
      await press(page, "Finish your answer");
      const typed = (...names: string[]) => Promise.all(names.map((name) => labelled(page, name).inputValue()));
      expect([page.url(), ...(await typed("Your answer", "Your thought", "Instruction"))]).toEqual([
        link,
        "Half an answer",
        "Half a thought",
        "Half of the Instruction",
      ]);
      await page.keyboard.press("Escape");
      await labelled(page, "Program").selectOption("/think");
      expect(await typed("Question")).toEqual(["Half of the Question"]);

      // The header has no place for a failure of its own.
      const failures = labelled(page, "Failures");
      await page.route("**/api/overview*", (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }));
      repo.commit({ "fields/ops/one.md": "One.\n" });
      await failures.getByText('The reply to "overview" cannot be read (HTTP 502).').waitFor();
      await page.unrouteAll();
      repo.commit({ "fields/ops/two.md": "Two.\n" });
      await failures.waitFor({ state: "detached" });
      await page.evaluate("navigator.clipboard.writeText = () => Promise.reject(new DOMException('No clipboard.')); 0");
      await press(page, "Copy link");
      await failures.getByText("No clipboard.").waitFor();
    } finally {
      restarted.child.kill("SIGINT");
      await restarted.ended;
    }
  });

  it("thinks about a question, from typing it to the accepted thoughts", async () => {
    const repo = handbook(NOTES);
    const words = "amber birch cedar delta ember fjord grove heath inlet juniper".split(" ");
    const asked = await withModel(repo, (system, prompt, count) => ({
      type: /The types:\n- ([\w-]+):/.exec(system + prompt)[1],
      builds_on: [],
      thought: `Consider ${words[count - 1]}.`,
    }));
    const { page } = await open(repo, "live");
    await labelled(page, "Program").selectOption("/think");
    await labelled(page, "Question").fill("Why do we never deploy on Fridays?");
    await labelled(page, "Start a run").getByLabel("Field").selectOption("ops");
    await press(page, "Start");
    await page.getByRole("heading", { name: "Why do we never deploy on Fridays?" }).waitFor();
    await ended(page, "completed");
    const shown = await page.locator(".beat > p", { hasText: "Consider" }).allInnerTexts();
    expect([shown.length, await labelled(page, "Question").inputValue()]).toEqual([10, ""]);
    expect(asked[0].prompt).toContain(FRIDAY);
    await acceptShown(page, repo);
    const committed = repo.git("grep", "-h", "-o", "^Consider .*", "HEAD").split("\n");
    expect(committed.sort()).toEqual(shown.sort());
  });

  it("carries out an instruction, through both kinds of question, to the accepted edit", async () => {
    const repo = handbook({ ...NOTES, ...LIBRARY });
    const edit = { id: "ops/deploying", old: FRIDAY, new: "Since 2.4, deploy on any day." };
    const asked = await withModel(repo, (_, prompt) =>
      prompt.includes("Version 2.4")
        ? { outcome: "done", message: "Noted the new rule.", edits: [edit] }
        : { outcome: "ask", message: "Which version?" },
    );
    const { page } = await open(repo, "live");
    await labelled(page, "Program").selectOption("/do");
    await labelled(page, "Instruction").fill("--see to the Fridays");
    await labelled(page, "Start a run").getByLabel("Field").selectOption("ops");
    await press(page, "Start");
    await page.getByText("What should be done, to what, and with what result?").waitFor();
    expect([asked, repo.json("runs").runs]).toEqual([[], []]);

    await labelled(page, "Say more").fill("Write the release notes");
    await press(page, "Try again");
    await labelled(page, "Outcome").getByText("Which version?").waitFor();
    expect(await page.locator(".heading").innerText()).toContain("with the pattern release-notes");
    await labelled(page, "Your answer").fill("Version 2.4");
    await press(page, "Run it again with this answer");
    await labelled(page, "executor").getByText("Noted the new rule.").waitFor();
    const { instruction, notes } = JSON.parse(asked.at(-1).prompt);
    expect(instruction).toBe("--see to the Fridays\n\nWrite the release notes\n\nVersion 2.4");
    expect(notes.filter(({ id }) => !id.startsWith("ops/"))).toEqual([]);
    await acceptShown(page, repo);
    expect(repo.git("show", "HEAD:fields/ops/deploying.md")).toBe(longNote("Deploying", edit.new).trim());
  });

  it("gives the terminal's cause for a refused key, wherever the run began, and calls a cancelled run so", async () => {
    const repo = handbook({ ...NOTES, ...LIBRARY }).invocable("slow", "await sleep(100_000);");
    await withModel(repo, () => "");
    const key = repo.env.OPENAI_API_KEY;
    const { url } = await startService((_, response) => sendError(response, 401, `Incorrect API key: ${key}`));
    repo.env.OPENAI_BASE_URL = `${url}/v1`;
    const { stdout } = await repo.start("--json", "do", "Write the release notes").ended;
    const cause = JSON.parse(stdout).dispatches[0].log.trim();
    expect(cause).toMatch(/key/);
    const { page } = await open(repo, "live");
    const causes = labelled(page, "Outcome").locator("pre");
    expect(await causes.innerText()).toBe(cause);
    // Causes and notices stand one below another.
    expect(await labelled(page, "Outcome").evaluate((section) => getComputedStyle(section).display)).toBe("block");

    await labelled(page, "Program").selectOption("/think");
    await labelled(page, "Question").fill("Why Fridays?");
    await press(page, "Start");
    await page.getByRole("heading", { name: "Why Fridays?" }).waitFor();
    await ended(page, "failed");
    expect(await labelled(page, "Outcome").innerText()).toContain("Incorrect API key");
    expect(await causes.count()).toBe(1);
    expect(await page.content()).not.toContain(key);

    await labelled(page, "Program").selectOption("slow");
    await press(page, "Start");
    await press(page, "Cancel the run");
    await ended(page, "cancelled");
    expect(await labelled(page, "Lanes").innerText()).not.toContain("failed");
  });
});
