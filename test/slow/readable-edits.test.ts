import { describe, expect, it } from "vitest";
import { FRIDAY, labelled, longNote, open, TENSION, TRAIN, withoutBrowser } from "../support/canvas.ts";
import { note, relation, repository, type Sandbox, workspace } from "../support/sandbox.ts";

const LOGS = `---\nowner: dana\n---\n${longNote("Logs", "Keep logs for 90 days at most.")}`;
const lineWith = (text: string, words: string) => text.split("\n").findIndex((line) => line.includes(words)) + 1;
const LINE = lineWith(LOGS, "90 days");
const EDIT_LOGS = "sed -i 's/90 days/12 months/; s/dana/lee/' fields/ops/logs.md";

const exec = (repo: Sandbox, script: string): string =>
  repo.json("exec", "--field", "ops", "--path", "src", "--", "sh", "-ec", script).run.id;

describe("an edit", () => {
  it("is the same hunks in the terminal, the pull request and JSON, whatever the file", () => {
    const repo = workspace({
      ".gitattributes": "src/hidden.js -diff\n",
      "fields/ops/logs.md": LOGS,
      "fields/ops/old.md": longNote("Rota", "Ann is on call."),
      "src/hidden.js": "const isAdmin = false;\n",
      "src/before.js": "export const moved = 1;\n",
      "src/gone.js": "export const gone = true;\n",
      "src/run.sh": "exit 0\n",
      "src/dos.txt": "first\nsecond is old\n",
    });
    const id = exec(
      repo,
      `${EDIT_LOGS}; sed s/Ann/Bob/ fields/ops/old.md > fields/ops/new.md; rm fields/ops/old.md src/gone.js; cd src
      sed -i s/false/true/ hidden.js; mv before.js after.js; chmod +x run.sh; printf '\\0\\1' > image.bin
      printf 'first\\r\\nsecond is new\\r\\n' > dos.txt; printf '\\342\\200\\256\\n\`\`\`\\n<b>' > odd.txt`,
    );
    const [text, markdown] = [[], ["--markdown"]].map((form) => repo.run("review", id, ...form).stdout);
    for (const shown of [text, markdown])
      for (const part of [
        "1 file, 2 hunks, +2 −2",
        "owner: {+lee+}",
        `@@ -${LINE - 3},7 +${LINE - 3},7 @@ ## Part 18`,
        `- ${LINE}     │ Keep logs for [-90 days-] at most.`,
        `+     ${LINE} │ Keep logs for {+12 months+} at most.`,
        "Rename and edit ops/old to ops/new",
        "renamed fields/ops/old.md → fields/ops/new.md (+1 −1)",
        "Rename src/before.js to src/after.js",
        "const isAdmin = {+true+};",
        "deleted src/gone.js (+0 −1)",
        "It changes from a plain file to an executable file.",
        "since it is binary (2 bytes). See: git show --text",
        "edited src/dos.txt (+1 −1)",
        "Every line's ending changes from LF to CRLF.",
        "│ <U+202E>",
        "<b> (no newline at end of file)",
      ])
        expect(shown).toContain(part);
    expect(text).not.toContain("Part 9");
    expect(markdown.replace(/^(`{3,})\w*\n.*?\n\1$/gms, "")).not.toContain("<b>");
    const edits = repo.json("review", id).findings.flatMap((finding) => finding.edits);
    expect(edits.find(({ path }) => path === "fields/ops/logs.md").hunks[1].lines[4]).toEqual({
      op: "add",
      after: LINE,
      parts: [{ text: "Keep logs for " }, { text: "12 months", is: "changed" }, { text: " at most." }],
    });
  });

  it("says what is too large to show, and crowds no other out of a pull request", () => {
    const repo = workspace({ "fields/ops/logs.md": LOGS, "src/z.js": "let last = 1;\n" });
    const id = exec(repo, "cd src; seq -f 'row %g of many' 5000 > a.txt; seq -s, 9000 > b.js; sed -i s/1/2/ z.js");
    const [text, markdown] = [[], ["--markdown"]].map((form) => repo.run("review", id, ...form).stdout);
    const [, ...command] = /Not shown: 2000 more changed lines\. See: git (.*)/.exec(text) ?? [];
    expect(repo.git(...command.join().split(" "))).toContain("+row 5000 of many");
    expect(text).toContain("Not shown: the end of 1 very long line.");
    const [, from, missing] =
      /lack of room:\*\* `src\/a\.txt` from line (\d+) on, with (\d+) changed/.exec(markdown) ?? [];
    expect([markdown.includes(`row ${Number(from) - 1} of`), Number(from) - 1 + Number(missing)]).toEqual([true, 5000]);
    expect(markdown).toContain("let last = {+2+};");
    expect(markdown.length).toBeLessThan(65_536);
  });
});

it("shows the fix of a line once, however many findings it mends", () => {
  const repo = repository().commit({
    "fieldwork.yaml": "format: 1\nmounts: {docs: docs}\n",
    "docs/guide.md": "See [one](../lib/one.js) and [two](../lib/two.js).\n",
    "lib/one.js": "1;\n",
    "lib/two.js": "2;\n",
  });
  repo.git("mv", "lib", "src");
  repo.commit();
  const fixesIn = (...args: string[]) =>
    repo
      .run(...args)
      .stdout.replace(/<[^>]*>/g, "")
      .split("+ See [one](../src/").length - 1;
  expect(fixesIn("drift")).toBe(1);
  expect(repo.json("run", "sentinel", "--field", "docs", "--model", "lexical").dispatches).toMatchObject([
    { commits: 2 },
  ]);
  expect([[], ["--markdown"], ["--html"]].map((form) => fixesIn("review", ...form))).toEqual([1, 1, 1]);
});

it.skipIf(withoutBrowser)("the page shows hunks, each quote's line, and only what differs between runs", async () => {
  const deploying = `---\nowner: ann\n---\n\n${longNote("Deploying", FRIDAY.replace(" on ", "\non "))}`;
  const train = longNote("Train", TRAIN);
  const repo = workspace({
    "fields/ops/logs.md": LOGS,
    "fields/ops/deploying.md": deploying,
    "fields/ops/train.md": train,
    "src/app.js": "1;\n",
  }).withProposer();
  const shared = note("Both runs say this.", "ops");
  const turned = relation("ops/train", "ops/deploying", "tension", {
    quotes: [TRAIN, FRIDAY],
    score: 0.9,
    why: TENSION.placements[0].why,
  });
  const own = { ...note("", "ops"), body: { text: "Only one says this.", tags: ["a", "b"] } };
  const [first, second] = [repo.propose("ops", TENSION, shared), repo.propose("ops", turned, shared, own)];
  const edit = exec(repo, EDIT_LOGS);
  const places = [
    `fields/ops/deploying.md:${lineWith(deploying, "Never deploy")}`,
    `fields/ops/train.md:${lineWith(train, TRAIN)}`,
  ];
  for (const form of [[], ["--markdown"], ["--html"]])
    for (const place of places) expect(repo.run("review", first, ...form).stdout).toContain(place);

  const { page, origin } = await open(repo, `review?run=${edit}`);
  const card = labelled(page, "Finding 1");
  await card.getByText("1 file, 2 hunks, +2 −2").waitFor();
  expect(await card.locator(".is-changed").allInnerTexts()).toEqual(["dana", "lee", "90 days", "12 months"]);
  const added = card.locator("ins").last();
  expect(await added.textContent()).toBe(`${LINE}+ Keep logs for 12 months at most.`);
  expect((await added.boundingBox()).y).toBeLessThan(page.viewportSize().height);
  expect(repo.run("review", edit, "--html").stdout).toMatch(/\.is-changed \{.*class="is-changed">12 months</s);

  await page.goto(`${origin}/#/review?run=${first}`);
  await labelled(page, "Finding 1").getByRole("link", { name: places[0] }).waitFor();

  await page.goto(`${origin}/#/review?run=${first}&against=${second}`);
  await labelled(page, `Only in ${second}`).getByText("tags: a, b").waitFor();
  expect(await page.locator(".compared > li").allInnerTexts()).toEqual([expect.stringContaining("Only one")]);

  await page.goto(`${origin}/#/review?run=${first}&against=${edit}`);
  await page.locator("ins", { hasText: "owner: lee" }).waitFor();
  expect(await page.locator(".hunk .is-changed").allInnerTexts()).toEqual(["90 days", "12 months"]);
  expect(await page.locator(".sheet").innerText()).not.toMatch(/["{]|Part 9/);
});

it("a conflict in a merge shows the lines that both changed, however far down", () => {
  const [file, kept] = ["fields/ops/logs.md", "Logs are kept for 90 days."];
  const repo = workspace({ [file]: longNote("Logs", kept) });
  const edit = `const fs = require("fs"); fs.writeFileSync("${file}", fs.readFileSync("${file}", "utf8").replace("Part 1", "Part one").replace("90 days", "9 days"))`;
  repo.json("exec", "--field", "ops", "--", "node", "-e", edit);
  repo.commit({ [file]: `A new line.\n${repo.read(file).replace("90 days", "a year")}` });
  const line = repo.read(file).split("\n").indexOf("Logs are kept for a year.") + 1;
  expect(repo.run("review").stdout).toContain(
    `${file}:${line}\n  mine:\n    Logs are kept for a year.\n  theirs:\n    Logs are kept for 9 days.`,
  );
});
