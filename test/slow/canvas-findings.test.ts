import { chmodSync } from "node:fs";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { eventually, longNote, open, QUESTION, withoutBrowser } from "../support/canvas.ts";
import { relation, repository, workspace } from "../support/sandbox.ts";

const press = async (page: Page, ...keys: string[]) => {
  for (const key of keys) await page.keyboard.press(key);
};
const current = (page: Page) => page.locator(".open-finding.current");
const settled = (page: Page, count: number) =>
  eventually(async () => expect(await page.locator(".outcome .good").count()).toBe(count));

/** What is highlighted in the documents, and in sight. */
const inSight = (page: Page) =>
  page.locator(".documents .scroll").evaluateAll((panes) =>
    panes.map((pane) => {
      const marks = [...pane.querySelectorAll("mark, .marked")];
      const [{ top, bottom }, mark] = [pane.getBoundingClientRect(), marks[0]?.getBoundingClientRect()];
      const text = marks.map(({ textContent }) => textContent).join("");
      return mark && mark.top >= top && mark.bottom <= bottom ? text.replace(/\s+/g, " ").trim() : "";
    }),
  );

describe.skipIf(withoutBrowser)("the findings view", () => {
  it("is the first, needs no workspace, and leaves in git exactly what it said", async () => {
    const pages = Array.from({ length: 50 }, (_, n) => `page-${n}.md`);
    const links = (from: number) => pages.slice(from, from + 25).map((page) => `- Read [${page}](old/${page}).`);
    const repo = repository().commit({
      "README.md": longNote("Tool", links(0).join("\n")),
      "AGENTS.md": longNote("Agents", links(25).join("\n")),
      ...Object.fromEntries(pages.map((page) => [`old/${page}`, `# ${page}\n\nAll about ${page}.\n`])),
    });
    repo.git("mv", "old", "new");
    repo.delete("new/page-25.md").commit({}, "Move the pages").commit({ "NOTES.txt": "x" });
    const base = repo.git("rev-parse", "HEAD");
    const { page } = await open(repo, "");
    await page.getByRole("heading", { name: "50 findings to decide" }).waitFor();
    expect(await current(page).innerText()).toMatch(/old\/page-25.md was deleted[\s\S]*Move the pages/);
    await eventually(async () => expect(await inSight(page)).toEqual(["Read page-25.md."]));
    await page.locator('.trend[aria-busy="false"]').waitFor();
    expect(await page.locator(".bars li small").allInnerTexts()).toEqual(["0", "50", "50"]);
    expect(await page.locator(".holders").innerText()).toMatch(/AGENTS.md\s+25/);

    // With no fix on show, `y` commits nothing.
    await press(page, "y", "l", "y", "n", "s", "y", ...Array(47).fill("y"));
    await settled(page, 49);
    await press(page, "u");
    await settled(page, 48);
    await page.getByRole("heading", { name: "2 findings to decide" }).waitFor();
    const said = (await page.locator(".outcome").allInnerTexts()).flatMap((text) => {
      const [, commit, subject] = /Committed (\w+): (.*?\.md)(?: Undone.*)?$/m.exec(text) ?? [];
      return commit ? `${commit} ${subject}` : [];
    });
    const log = repo.git("log", "--reverse", "--abbrev=7", "--format=%h %s", `${base}..`).split("\n");
    expect(log.slice(0, -1)).toEqual(said);
    expect(log.at(-1)).toContain(`${/by (\w+)/.exec(await page.locator(".undone").innerText())?.[1]} Undo: Update`);
    await page.getByText(`48 settled, with ${log.length} commits`).waitFor();
    expect(repo.read("AGENTS.md")).toContain("- Read page-25.md.\n- Read [page-26.md](old/page-26.md).");
    expect(repo.exits(1, "drift").findings.map(({ quote }) => quote)).toEqual(["old/page-26.md", "old/page-24.md"]);
    await page.reload();
    await page.getByText("1 left for later").waitFor();
  });

  it("settles conflicts and questions, and loses neither typed text nor a refusal", async () => {
    const quotes = [
      ["Logs are kept for 90 days.", "We retain logs for twelve months."],
      ["Never deploy on Fridays.", "The train leaves at the end of each week."],
    ];
    const repo = workspace({
      "fields/ops/audit.md": longNote("Audit", quotes[0][1]),
      "fields/ops/deploying.md": longNote("Deploying", quotes[1][0]),
      "fields/ops/logs.md": longNote("Logs", quotes[0][0]),
      "fields/ops/train.md": longNote("Train", quotes[1][1]),
    }).withProposer();
    const run = repo.propose(
      "ops",
      relation("ops/logs", "ops/audit", "tension", { quotes: quotes[0] }),
      relation("ops/deploying", "ops/train", "tension", { quotes: quotes[1] }),
      QUESTION,
    );
    const { page, origin } = await open(repo, "findings");
    await current(page).getByText("Why not on Fridays?").waitFor();
    await press(page, "a");
    await page.keyboard.type("Nobody is on call.");
    await press(page, "Enter");
    await settled(page, 1);
    expect(repo.git("show")).toContain("+Nobody is on call.");

    await eventually(async () => expect(await inSight(page)).toEqual(quotes[1]));
    await press(page, "a");
    await current(page).getByText("The differing words are not plain").waitFor();
    await page.keyboard.type("The train leaves on Thursdays.");
    await press(page, "Escape");
    await page.reload();
    expect(await page.getByLabel("Your line").inputValue()).toBe("The train leaves on Thursdays.");
    chmodSync(
      repo
        .write({ ".git/hooks/pre-commit": "#!/bin/sh\necho 'Not today' >&2\nexit 1\n" })
        .path(".git/hooks/pre-commit"),
      0o755,
    );
    await press(page, "y");
    await page.getByText("1 decision failed, and changed nothing.").waitFor();
    await page.getByRole("button", { name: "Show" }).click();
    expect([await current(page).innerText(), repo.checkout().status]).toEqual([
      expect.stringContaining("Not today"),
      "",
    ]);
    repo.delete(".git/hooks/pre-commit");
    await press(page, "y");
    await settled(page, 1);
    expect(repo.read("fields/ops/train.md")).toBe(longNote("Train", "The train leaves on Thursdays."));

    // A note and a run's own card lead to the same verbs.
    await page.goto(`${origin}/#/field?chunk=ops/audit`);
    await page.getByRole("link", { name: "Settle" }).click();
    await current(page).getByText(quotes[0][0]).waitFor();
    expect(await page.getByText("is not open in this branch").count()).toBe(0);
    await page.goto(`${origin}/#/review?run=${run}`);
    await page.locator(".finding", { hasText: quotes[0][0] }).getByRole("link", { name: "Settle" }).click();
    await current(page).getByRole("button", { name: "B is right" }).click();
    expect(await current(page).locator(".line-change ins").innerText()).toContain("Logs are kept for twelve months.");
    await current(page).getByRole("button", { name: "Commit" }).click();
    await page.getByRole("heading", { name: "Nothing to decide" }).waitFor();
    await settled(page, 2);
    expect(repo.git("show", "--format=%s", "--stat")).toMatch(/as in fields\/ops\/audit.md[\s\S]*1 insertion/);
    await page.goto(`${origin}/#/review?run=${run}`);
    await page.getByRole("navigation", { name: "Runs" }).getByText("settled").waitFor();
    expect(await page.locator(".badge.review").count()).toBe(0);
  });

  it("edits the right one of several like lines, offers a page's headings, and says when a line is still stale", async () => {
    const twin = "See [the plan](plan.md).";
    const repo = repository().commit({
      "README.md": longNote(
        "Tool",
        [twin, twin, twin, "Read [this](use.md#setup-steps).", "And [that](use.md#faq)."].join("\n\nMore.\n\n"),
      ),
      "plan.md": "# Plan\n",
      "use.md": "# Use\n\n## Setup steps\n\nOld.\n\n## FAQ\n",
    });
    repo.delete("plan.md").commit({ "use.md": longNote("Use", "## Linux setup\n\nA.\n\n## Mac setup\n\nB.") });
    const { page } = await open(repo, "findings");
    await current(page).waitFor();
    await press(page, "d", "y", "d", "y", "l", "y", "h", "ArrowDown", "Enter", "w");
    await page.keyboard.type("use.md#nowhere");
    await press(page, "Enter");
    await page.getByText("The line is still stale").waitFor();
    expect(repo.read("README.md")).toContain(
      "\n\nMore.\n\n\nMore.\n\nSee the plan.\n\nMore.\n\nRead [this](use.md#mac-setup).",
    );
    // An earlier decision is undone, and the later edits of its file stay.
    await page.locator(".outcome", { hasText: "Remove a broken link" }).getByRole("button", { name: "Undo" }).click();
    await page.getByRole("heading", { name: "2 findings to decide" }).waitFor();
    expect(repo.read("README.md")).toContain(`${twin}\n\nMore.\n\nRead [this](use.md#mac-setup).`);
    await press(page, "Y", "s", "Y");
    await page.getByRole("heading", { name: "Nothing to decide" }).waitFor();
    expect([await page.getByRole("alert").count(), repo.json("drift").quiet]).toEqual([0, 2]);
  });
});
