import { renameSync } from "node:fs";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { eventually, labelled, longNote, newPage, open, serve, withoutBrowser } from "../support/canvas.ts";
import { note, relation, repository, workspace } from "../support/sandbox.ts";

const SMALL = { viewport: { width: 1024, height: 720 } };

/** Waits until the first match can be seen without scrolling, with nothing over it. */
const inSight = (page: Page, selector: string) =>
  eventually(async () => {
    const isOnTop = (element: HTMLElement) => {
      const [{ x, y, width, height }] = element.getClientRects();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    expect(await page.locator(selector).first().evaluate(isOnTop)).toBe(true);
  });

describe.skipIf(withoutBrowser)("the Field view", () => {
  it("leads through many folders by graph, tree and search, in a small window", async () => {
    const pages = Array.from({ length: 600 }, (_, n) => [
      `fields/team${n % 3}/area${n % 20}/page${n}.md`,
      `# Page ${n}\n\nA common word. See [[page${(n + 1) % 600}]].\n`,
    ]);
    const { page } = await open(workspace(Object.fromEntries(pages)), "field", SMALL);
    const nodes = (...texts: string[]) =>
      eventually(async () => expect((await page.locator(".node").allTextContents()).sort()).toEqual(texts));
    await nodes("200 team0", "200 team1", "200 team2");
    await page.getByRole("button", { name: "200 team1" }).getByText("team1").click();
    await page.getByRole("button", { name: "10 area7" }).click();
    await page.getByRole("button", { name: "Page 67" }).getByText("Page 67").click();
    await labelled(page, "Leads here").getByText("Page 66").waitFor();
    for (const selector of [".fan.in a", ".fan.out a", "[aria-selected=true]", ".prose h1"])
      await inSight(page, selector);
    await labelled(page, "Leads on to").getByText("Page 68").click();
    await page.locator(".prose").getByText("Page 68").waitFor();

    await page.getByRole("treeitem", { name: "team0 200" }).focus();
    for (const key of ["ArrowRight", "ArrowRight", "ArrowDown", "ArrowRight", "ArrowDown", "Enter"]) {
      await page.keyboard.press(key);
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    await page.locator(".prose").getByText("Page 21").waitFor();
    await page.keyboard.press("Escape");

    await page.getByRole("searchbox").fill("common");
    await labelled(page, "Results").getByText("the best 500").waitFor();
    await page.getByRole("searchbox").fill("page59");
    await page.getByRole("button", { name: "Page 599" }).waitFor();
    await page.goBack();
    await labelled(page, "Folders").waitFor();
    expect(await page.getByRole("searchbox").inputValue()).toBe("");
  });

  it("opens the right note at the right place, and follows it through renames and time", async () => {
    const [here, there] = ["Keys last **90 days**, as [the policy](../web/overview.md) says.", "Keys last a year."];
    const links = "[API](../api/overview.md) [Web](../web/overview.md#part-19) [Below](#part-20) https://example.com/a";
    const text = longNote("Guide", `${here.replace(", as", ",\nas")}\n\n| Twice |\n|---|\n| Twice |\n\n[unused]: a.md`);
    const guide = `---\nowner: me\n---\n${text.replace("\n", `\n\n${links}\n\n- [x] Done\n`)}`;
    const lineOf = (words: string) => guide.slice(0, guide.indexOf(words)).split("\n").length;
    const repo = workspace({
      "fields/docs/ops/guide.md": guide,
      "fields/docs/api/overview.md": longNote("The API", "It has keys."),
      "fields/docs/web/overview.md": longNote("The web", there),
    }).withProposer();
    const tension = relation("docs/ops/guide", "docs/web/overview", "tension", { quotes: [here, there] });
    const excerpt = {
      body: { text: "Done" },
      placements: [
        { scope_id: "docs", type: "instance" },
        { scope_id: "docs/ops/guide", type: "relates", kind: "excerpt" },
        { scope_id: "docs/api/overview", type: "relates", kind: "tension", quotes: ["Done", "It has keys."] },
      ],
    };
    repo.json("accept", repo.propose("docs", tension, excerpt));
    const { page, origin } = await open(repo, "field?chunk=docs/ops/guide", SMALL);
    const prose = page.locator(".prose");
    const marked = (words: string) =>
      eventually(async () => expect((await prose.locator("mark, .marked").allTextContents()).join("")).toBe(words));
    expect(await prose.getByRole("link", { name: "example.com" }).getAttribute("href")).toBe("https://example.com/a");
    expect(await prose.getByRole("checkbox").isChecked()).toBe(true);
    await prose.getByRole("link", { name: "Below" }).click();
    await inSight(page, "[data-section=part-20]");
    await prose.getByRole("link", { name: "Web" }).click();
    await prose.getByRole("heading", { name: "The web" }).waitFor();
    await inSight(page, "[data-section=part-19]");

    await page.getByText(`fields/docs/ops/guide.md:${lineOf("Keys last")}`).click();
    await marked("Keys last 90 days,\nas the policy says.");
    await inSight(page, "mark");
    await page.getByText(`fields/docs/ops/guide.md:${lineOf("Keys last")}`).click();
    await inSight(page, "mark");
    await labelled(page, "Conflicts").getByText("against The API").click();
    await marked("Done");
    await labelled(page, "Leads on to").locator(".tense", { hasText: "The API" }).waitFor();
    await labelled(page, "Open conflicts").getByText("It has keys.").waitFor();
    const goTo = (spot: string) => page.goto(`${origin}/#/field?chunk=docs/ops/guide&${spot}`);
    await goTo(`quote=Twice&line=${lineOf("| Twice") + 2}`);
    await inSight(page, "td mark");
    await goTo(`quote=web/overview.md&line=${lineOf("as [the policy")}`);
    await marked("Keys last 90 days,\nas the policy says.");
    await goTo("quote=[unused]: a.md");
    await marked("[unused]: a.md");
    await goTo("quote=Never said");
    await page.getByText("does not hold these words").waitFor();

    await labelled(page, "History").scrollIntoViewIfNeeded();
    await labelled(page, "History").getByText("added the conflict between this note and “The web”").waitFor();
    expect(await labelled(page, "History").innerText()).not.toContain("docs/");

    const shows = (file: string) => page.locator(".reader .path").getByText(file).waitFor();
    repo.json("mv", "docs/ops/guide", "docs/ops/manual");
    await shows("ops/manual.md");
    await page.getByRole("slider").press("Home");
    await shows("ops/guide.md");
    await page.goBack();
    await page.getByText("the working tree").waitFor();
    await shows("ops/manual.md");
    repo.write({ "fields/docs/untitled.md": longNote("Draft", "Never committed.") });
    await page.getByRole("treeitem", { name: "Draft" }).click();
    await shows("untitled.md");
    renameSync(repo.path("fields/docs/untitled.md"), repo.path("fields/docs/draft.md"));
    await shows("draft.md");
    const { ask } = await serve(repo);
    expect((await ask("chunk?id=docs/ops/guide")).id).toBe("docs/ops/manual");
  });

  it("keeps its run in a link when a newer run appears", async () => {
    const repo = workspace({ "fields/docs/guide.md": longNote("Guide", "Read it.") }).withProposer();
    repo.propose("docs", note("The first idea.", "docs"));
    const { page, origin, url } = await open(repo);
    await page.getByRole("button", { name: "The first idea." }).waitFor();
    const link = page.url();
    repo.propose("docs", note("The second idea.", "docs"));
    await page.getByRole("button", { name: "The second idea." }).waitFor();
    const other = await newPage(origin);
    await other.goto(url);
    await labelled(other, "Views").waitFor();
    await other.goto(link);
    await other.reload();
    await other.getByRole("button", { name: "The first idea." }).waitFor();
  });

  it("shows the documents of a repository that is no workspace, with their stale lines", async () => {
    const repo = repository();
    repo.commit({ "docs/guide.md": longNote("Guide", "See [the steps](setup.md)."), "docs/setup.md": "# Setup\n" });
    repo.git("mv", "docs/setup.md", "docs/install.md");
    repo.commit();
    const { page } = await open(repo);
    await page.getByRole("button", { name: "Guide" }).click();
    await labelled(page, "Stale lines").getByText("See [the steps](install.md).").waitFor();
    await labelled(page, "Stale lines").getByRole("link", { name: "Line" }).click();
    await inSight(page, ".marked:has-text('the steps')");
  });

  it("says when a note's text is a run's and not the person's, and opens inside the only folder of notes", async () => {
    const repo = workspace({
      "fields/ops/logs.md": longNote("Logs", "Keep them 90 days."),
      "policies/care.md": "Take care.\n",
    });
    repo.json("exec", "--field", "ops", "--", "perl", "-pi", "-e", "s/90 days/7 days/", "fields/ops/logs.md");
    const { page } = await open(repo);
    await labelled(page, "Graph").getByRole("button", { name: "Logs" }).click();
    await page.getByText("Keep them 7 days.").waitFor();
    await page.getByRole("link", { name: "Show yours" }).click();
    await page.getByText("Keep them 90 days.").waitFor();
    expect(await page.getByText("as a run proposes it").count()).toBe(0);
  });
});

it("tells a note's history across a rename without reading all of a long one", async () => {
  const repo = workspace({ "fields/docs/guide.md": longNote("Guide", "Read it.") });
  repo.json("mv", "docs/guide", "docs/manual");
  const branch = repo.git("symbolic-ref", "HEAD").trim();
  const commit = (n: number) =>
    `commit ${branch}\ncommitter T <t@example.com> now\ndata 0\n${n === 0 ? `from ${branch}^0\n` : ""}`;
  repo.write({ ".git/commits": Array.from({ length: 501 }, (_, n) => commit(n)).join("\n") });
  repo.exec("sh", ["-c", "git fast-import --quiet --date-format=now < .git/commits"]);
  const { entries, more } = await (await serve(repo)).ask("history?id=docs/manual");
  expect([entries.map(({ action }) => action), more]).toEqual([["moved", "added"], true]);
});
