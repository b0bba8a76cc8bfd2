import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { eventually, labelled, longNote, open, serve, withoutBrowser } from "../support/canvas.ts";
import { BIN, note, relation, repository, type Sandbox, workspace } from "../support/sandbox.ts";

const PASSAGES = {
  logs: "Logs are kept for 30 days.",
  audit: "Logs are kept for 90 days.",
  deploys: "Never deploy on Fridays.",
  train: "The train leaves every Friday.",
  pager: "The pager changes hands at noon.",
};
type Name = keyof typeof PASSAGES;

const fileOf = (name: string) => `fields/ops/${name}.md`;
const tension = (a: Name, b: Name, score: number) =>
  relation(`ops/${a}`, `ops/${b}`, "tension", { quotes: [PASSAGES[a], PASSAGES[b]], score });
const LOGS = tension("logs", "audit", 0.9);
const FRIDAYS = tension("deploys", "train", 0.8);
/** In the order of their numbers. */
const FINDINGS = [LOGS, FRIDAYS, relation("ops/logs", "ops/pager", "binding"), note("Unrelated.", "ops")];
const EDITED = "the passage that it quotes from ops/train has been edited since";

function setUp(): Sandbox {
  const notes = Object.entries(PASSAGES).map(([name, passage]) => [fileOf(name), longNote(name, passage)]);
  return workspace(Object.fromEntries(notes)).withProposer();
}

const edit = (repo: Sandbox, name: Name, from: string, to: string) =>
  repo.write({ [fileOf(name)]: repo.read(fileOf(name)).replace(from, to) });

const subjectsSince = (repo: Sandbox, commit: string) =>
  repo.git("log", "--topo-order", "--reverse", "--format=%s", `${commit}..`).split("\n");

describe("the plan", () => {
  it("takes the same findings with a drop as without, and lands the commits that it lists", () => {
    const repo = setUp();
    const id = repo.propose("ops", ...FINDINGS);
    const head = edit(repo, "logs", "Ask the owner", "Ask the keeper").commit().git("rev-parse", "HEAD");
    for (const [flags, mode, taken] of [
      [[], "merge", [1, 2, 3, 4]],
      [["--without", "4"], "replay", [1, 2, 3]],
    ] as const) {
      const { outlook } = repo.json("review", id, ...flags);
      expect(outlook).toMatchObject({ mode, taken, branch: "main" });
      expect(repo.json("accept", id, ...flags).accepted).toEqual(taken);
      expect(subjectsSince(repo, head)).toEqual(outlook.commits);
      repo.git("reset", "-q", "--hard", head);
    }
    expect(repo.run("runs").stdout).toMatch(/accepted, not in this branch +ops +4 findings/);
    repo.git("branch", "topic", "ORIG_HEAD");
    expect(repo.run("runs").stdout).toMatch(/accepted elsewhere +ops +3 of 4 taken/);

    edit(repo, "train", "every Friday", "every Monday").commit().json("accept", id);
    expect(repo.json("review", id).fates[2]).toEqual({ state: "left out", reason: EDITED });
  });

  it("leaves out a tension whose passage was edited, and says why before and after", () => {
    const repo = setUp();
    const id = repo.propose("ops", ...FINDINGS);
    edit(repo, "train", "every Friday", "every Monday").commit();
    const before = repo.run("review", id).stdout.replace(/\s+/g, " ");
    expect(before).toMatch(new RegExp(`would leave out: 2\\. .*${EDITED} Accepting takes 3 of 4 findings into main`));
    expect(repo.json("accept", id)).toMatchObject({ accepted: [1, 3, 4], dropped: [{ number: 2, reason: EDITED }] });
    expect(repo.json("review", id)).toMatchObject({
      run: { taken: { count: 3, of: 4 } },
      fates: { 1: { state: "accepted" }, 2: { state: "left out", reason: EDITED } },
    });
    for (const flags of [[], ["--html"]])
      expect(repo.run("review", id, ...flags).stdout).toContain(`left out: ${EDITED}`);

    edit(repo, "train", "every Monday", "every Friday").commit();
    expect(repo.json("accept", id).accepted).toEqual([2]);
    const { run, fates } = repo.json("review", id);
    expect([run.taken, fates[2]]).toEqual([{ count: 4, of: 4 }, { state: "accepted" }]);
  });

  it("leaves out a tension that was dismissed by name since, but not one of a rival run that was rejected whole", () => {
    const repo = setUp();
    const [id, rival, picked] = [[LOGS, FRIDAYS], [LOGS], [FRIDAYS]].map((each) => repo.propose("ops", ...each));
    repo.json("reject", rival);
    repo.json("accept", picked, "--without", "1");
    expect(repo.json("review", id).outlook).toMatchObject({
      taken: [1],
      dropped: [{ number: 2, reason: "it has been dismissed since" }],
    });
  });

  it("does not report an edit that lost a conflict as accepted", () => {
    const repo = setUp();
    const script = `sed -i.bak 's/30 days/60 days/; s/at noon/at nine/; s/^# pager/# Pager/' ${fileOf("logs")} ${fileOf("pager")}; rm fields/ops/*.bak`;
    const { id } = repo.json("exec", "--field", "ops", "--", "sh", "-c", script).run;
    edit(edit(repo, "logs", "30 days", "45 days"), "pager", "at noon", "at ten").commit();
    const reasons = ["logs", "pager"].map((name) => `you kept your own lines in ${fileOf(name)}`);
    expect(repo.json("accept", id, "--mine", ".")).toMatchObject({
      accepted: [2],
      dropped: [{ number: 1, reason: reasons[0] }],
      in_part: [{ number: 2, reason: reasons[1] }],
    });
    const { fates, outlook } = repo.json("review", id);
    expect([fates[1], fates[2], outlook]).toEqual([
      { state: "left out", reason: reasons[0] },
      { state: "accepted", reason: reasons[1] },
      undefined,
    ]);
  });

  it.skipIf(process.platform !== "linux")("is all that `accept -i` asks about", () => {
    const repo = setUp();
    const id = repo.propose("ops", LOGS, FRIDAYS);
    edit(repo, "train", "every Friday", "every Monday").commit();
    const typist = `
      const child = require("node:child_process").spawn("script", ["-qec", ${JSON.stringify(`"${process.execPath}" "${BIN}" accept ${id} -i`)}, "/dev/null"]);
      child.stdout.on("data", (data) => process.stdout.write(data) && /\\[q\\]uit/.test(data) && child.stdin.write("y\\n"));`;
    const { stdout } = repo.exec(process.execPath, ["-e", typist]);
    expect(stdout.match(/Will be left out|Mark this|Accepted/g)).toEqual(["Will be left out", "Mark this", "Accepted"]);
  });

  it("is refused by the canvas's server once it is not the one that was shown", async () => {
    const repo = setUp();
    const run = repo.propose("ops", ...FINDINGS);
    const { ask } = await serve(repo);
    const { tip, outlook } = await ask(`review?run=${run}`);
    const accept = async () => (await ask("accept", { run, tip, agreed: outlook.key, without: [], settle: {} })).error;
    repo.git("switch", "-qc", "topic");
    expect((await accept()).message).toMatch(/has changed since it was shown/);
    repo.git("switch", "-q", "main");
    edit(repo, "train", "every Friday", "every Monday");
    expect((await accept()).message).toMatch(/has changed since it was shown/);
    repo.git("restore", ".");
    expect(await accept()).toBeUndefined();
  });
});

describe.skipIf(withoutBrowser)("the Review view", () => {
  const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const marks = (page: Page) => page.locator(".fate").allInnerTexts();

  it("follows drops and the branch, commits what its dialog lists, and marks what became of each finding", async () => {
    const repo = setUp();
    const run = repo.propose("ops", ...FINDINGS);
    edit(repo, "logs", "Ask the owner", "Ask the keeper").commit();
    const { page, origin } = await open(repo, "review?run=last");
    await labelled(page, "Finding 4").getByRole("button", { name: "Drop" }).click();
    await button(page, "Accept 3 of 4").waitFor();
    expect(page.url()).toContain(`run=${run}`);
    await page.goto(`${origin}/#/health`);
    await page.reload();
    await page.getByRole("link", { name: /^Review/ }).click();
    await button(page, "Accept 3 of 4").click();

    const head = edit(repo, "train", "every Friday", "every Monday").commit().git("rev-parse", "HEAD");
    const dialog = page.getByRole("dialog", { name: "Accept 2 findings?" });
    await dialog.getByText("3 commits will land on main").waitFor();
    expect(await dialog.innerText()).toMatch(new RegExp(`changed while this was open.*2\\. .*${EDITED}`, "s"));
    const commits = await labelled(page, "Commits").locator("li").allInnerTexts();
    await dialog.getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 1 conflict, 1 link").waitFor();
    expect(subjectsSince(repo, head)).toEqual(commits);

    await page.reload();
    await labelled(page, "Finding 4").waitFor();
    expect(await marks(page)).toEqual(["accepted", `left out: ${EDITED}`, "accepted", "left out by the reviewer"]);
    expect(await page.getByRole("navigation", { name: "Runs" }).innerText()).toContain("2 of 4 taken");
    expect(await button(page, /^(Keep|Accept)/).count()).toBe(0);
  });

  it("keeps a reason to reject, and takes a rejected or reverted run only when asked to reconsider", async () => {
    const repo = setUp();
    const run = repo.propose("ops", LOGS, FRIDAYS);
    const { page } = await open(repo, "review");
    await button(page, "Reject").click();
    await page.keyboard.type("Both are drafts");
    await page.keyboard.press("Escape");
    await page.reload();
    await button(page, "Reject").click();
    expect(await labelled(page, "Why").inputValue()).toBe("Both are drafts");
    await page.keyboard.press("Enter");
    const staysClosed = async (status: string) => {
      await eventually(async () => expect(await marks(page)).toEqual([status, status]));
      await page.keyboard.press("a");
      expect(await page.locator("dialog, .keep").count()).toBe(0);
    };
    await staysClosed("rejected");
    await button(page, "Reconsider").click();
    await button(page, "Accept 2 of 2").click();
    await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 2 conflicts").waitFor();
    repo.json("revert", run);
    await staysClosed("reverted");
    expect(await page.getByText("Accepted 2 conflicts").count()).toBe(0);
  });

  it("offers to drop what would break the branch", async () => {
    const repo = setUp();
    repo.propose("ops", LOGS, FRIDAYS);
    const { page } = await open(repo.delete(fileOf("train")).commit(), "review");
    await button(page, "Accept 2 of 2").click();
    expect(await marks(page)).toEqual(["would break this branch"]);
    await button(page, "Drop 2").click();
    await page.getByRole("dialog", { name: "Accept 1 finding?" }).getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 1 conflict").waitFor();
  });

  it("calls a cancelled run cancelled, as the terminal does", async () => {
    const repo = setUp().invocable("slow", `await apply(${JSON.stringify(LOGS)}); await sleep(600_000);`);
    const { page, ask } = await open(repo, "review");
    const { ended } = repo.start("run", "slow", "--field", "ops");
    await eventually(async () => expect(await ask("runs")).toMatchObject([{ commits: 1 }]));
    await ask("cancel", { run: (await ask("runs"))[0].id });
    await ended;
    await eventually(async () =>
      expect(await page.locator(".status").allInnerTexts()).toEqual(["cancelled", "cancelled"]),
    );
    expect(repo.json("runs").runs).toMatchObject([{ status: "open", outcome: "failed", cancelled: true }]);
    for (const command of ["runs", "review"])
      expect(repo.run(command).stdout).toMatch(/^(?!.*(failed|open)).*cancelled/s);
  });

  it("works with no workspace, and counts only what it can commit", async () => {
    const guide = longNote("Guide", "See [the tool](src/a.js).\n\nSee [the rest](src/gone.js).");
    const repo = repository().commit({ "README.md": guide, "src/a.js": "export const a = 1;\n", "src/gone.js": "2\n" });
    repo.git("mv", "src/a.js", "src/b.js");
    repo.delete("src/gone.js").commit();
    const { page } = await open(repo, "review");
    expect(await page.locator(".empty pre").innerText()).toBe("fieldwork drift --fix");
    await page.getByRole("link", { name: "Health" }).click();
    repo.run("drift", "--fix");
    await page.getByRole("link", { name: /^Review/ }).click();
    await button(page, "Accept 1 of 1").click();
    await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 1 fix").waitFor();
    expect(repo.read("README.md")).toContain("src/b.js");
  });
});
