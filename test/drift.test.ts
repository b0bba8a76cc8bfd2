import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repository, scratch } from "./support/sandbox.ts";

const GUIDE = "# Guide\n\nEnough words that git takes it for the same file when it moves.\n";
const places = ({ findings }) => findings.map(({ file, line }) => `${file}:${line}`);

/** README.md links to a guide that the last commit moved. */
function moved(files = {}) {
  const repo = repository().commit({ "README.md": "Read [it](guide.md).\n", "guide.md": GUIDE, ...files });
  repo.git("mv", "guide.md", "the manual.md");
  return repo.commit();
}

test("finds, proves and mends in any repository, and changes nothing", () => {
  const repo = moved();
  const [before, refs] = [repo.checkout(), repo.git("for-each-ref")];
  expect(repo.exits(1, "drift").findings).toEqual([
    {
      id: expect.any(String),
      kind: "link",
      file: "README.md",
      line: 1,
      column: 11,
      text: "Read [it](guide.md).",
      quote: "guide.md",
      why: "guide.md has moved to the manual.md.",
      since: repo.git("rev-parse", "HEAD"),
      evidence: [{ file: "the manual.md" }],
      fix: { text: "Read [it](the%20manual.md).", subject: "Update the link to the manual.md in README.md" },
    },
  ]);
  expect(repo.run("drift").stdout).toContain(
    "README.md:1  guide.md has moved to the manual.md.\n  - Read [it](guide.md).\n  + Read [it](the%20manual.md).",
  );
  expect([repo.checkout(), repo.git("for-each-ref")]).toEqual([before, refs]);
  repo.write({ "README.md": "Read [it](the%20manual.md).\n" });
  expect(repo.run("drift")).toMatchObject({ status: 0, stdout: expect.stringContaining("Nothing stale found") });
});

test("reads every tracked document and rule file, as it is on disk", () => {
  const link = "[x](/guide.md)\n";
  const files = [".cursorrules", ".cursor/rules/a.mdc", ".github/b.md", "docs/c.mdx"];
  const repo = moved({ ...Object.fromEntries(files.map((file) => [file, link])), "CHANGELOG.md": link });
  repo.write({ "draft.md": link, "README.md": "\uFEFF\r\n\r\nRead [it](guide.md).\r\n" });
  const report = repo.exits(1, "drift");
  expect(places(report).sort()).toEqual([...files.map((file) => `${file}:1`), "README.md:3"].sort());
  expect(report.passedOver).toEqual([{ why: "changelogs and release notes", files: ["CHANGELOG.md"] }]);
  expect(places(repo.at("docs").exits(1, "drift", ".", "../CHANGELOG.md"))).toEqual(["CHANGELOG.md:1", "docs/c.mdx:1"]);
  expect(repo.exits(2, "drift", "nowhere").error.message).toContain("nowhere");
});

test("globs choose the documents, and silence kinds in them", () => {
  const repo = moved({ "docs/a.md": "[x](../guide.md)\n", "docs/b.md": "[x](../guide.md)\n" });
  const under = (settings) => repo.write({ "fieldwork.yaml": `format: 1\n${settings}\n` }).exits(1, "drift");
  expect(places(under("include: [docs]\nexclude: ['**/b.md']"))).toEqual(["docs/a.md:1"]);
  expect(under("drift: {ignore: [{files: [docs], kinds: [link]}]}")).toMatchObject({
    findings: [{ file: "README.md" }],
    quiet: 2,
  });
  expect(under("drift: {ignore: [{kinds: [path]}]}").findings).toHaveLength(3);
  repo.write({ "fieldwork.yaml": "format: 1\ndrift: {ignore: [{kinds: [typo]}]}\n" });
  expect(repo.exits(3, "drift").error).toMatchObject({ file: "fieldwork.yaml", line: 2 });
});

test("--staged and --range report only what that change left behind", () => {
  const repo = moved({ "a.md": "Call `loadUserCart`.\n", "cart.js": "function loadUserCart() {\n}\n" });
  repo.write({ "cart.js": "function readUserCart() {\n}\n" });
  expect(repo.json("drift", "--staged").findings).toEqual([]);
  repo.git("add", "cart.js");
  repo.write({ "a.md": "Call `readUserCart`.\n" });
  expect(repo.exits(1, "drift", "--staged").findings).toMatchObject([
    { file: "a.md", fix: { text: "Call `readUserCart`." } },
  ]);
  repo.git("commit", "-qm", "Rename");
  expect(places(repo.exits(1, "drift", "--range", "HEAD^..HEAD"))).toEqual(["a.md:1"]);
  expect(places(repo.exits(1, "drift", "--range", "HEAD~2..HEAD^"))).toEqual(["README.md:1"]);
  expect(repo.exits(2, "drift", "--range", "HEAD").error.code).toBe("USAGE");
  expect(repo.exits(2, "drift", "--range", "--output=x..HEAD").error.code).toBe("NOT_FOUND");
});

test("a repository with no commit gives what its files show", () => {
  const repo = repository().write({ "a.md": "[x](b.md)\n" });
  expect(repo.json("drift").read.documents).toBe(0);
  repo.git("add", ".");
  expect(places(repo.exits(1, "drift"))).toEqual(["a.md:1"]);
  expect(places(repo.exits(1, "drift", "--staged"))).toEqual(["a.md:1"]);
});

test("a shallow clone says what it lacks, and knows more once it is deepened", () => {
  const clone = moved().clone("--depth", "1");
  expect(clone.exits(1, "drift")).toMatchObject({
    findings: [{ why: "There is no guide.md." }],
    unread: [expect.stringContaining("shallow"), expect.stringContaining("rejected")],
  });
  clone.git("remote", "set-branches", "origin", "*");
  clone.git("fetch", "-q", "--unshallow");
  expect(clone.exits(1, "drift")).toMatchObject({ findings: [{ fix: {} }], unread: [] });
});

test.each(["blob:none", "tree:0"])("a clone filtered by %s fetches nothing", (filter) => {
  const repo = moved({ "a.js": "one\n" }).commit({ "a.js": "two\n" });
  repo.git("config", "uploadpack.allowFilter", "true");
  const clone = repo.clone(`--filter=${filter}`);
  const packs = readdirSync(clone.path(".git/objects/pack"));
  const report = clone.exits(1, "drift");
  expect(report).toMatchObject({ findings: [{ file: "README.md" }], unread: [expect.stringContaining("not fetched")] });
  expect(Boolean(report.findings[0].fix)).toBe(filter === "blob:none");
  expect(JSON.parse(clone.run("drift", "--json", "--range", "HEAD~2..HEAD").stdout).unread).toEqual([
    expect.stringContaining("not fetched"),
  ]);
  expect(readdirSync(clone.path(".git/objects/pack"))).toEqual(packs);
});

test("says which files and submodules it could not read, and checks the rest", () => {
  const repo = moved({
    "binary.md": Buffer.from([0x89, 0x50, 0, 0, 0xff]),
    "huge.md": "word ".repeat(1_000_000),
    "latin.md": Buffer.from("Caf\xe9 [a](guide.md)\n[b](guide.md)\n[c](lib/README.md)\n", "latin1"),
  });
  repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
  repo.git("commit", "-qm", "Add a submodule");
  const { findings, unread } = repo.exits(1, "drift");
  expect(findings.filter(({ file }) => file === "latin.md").map(({ line, fix }) => [line, fix?.text])).toEqual([
    [2, "[b](the%20manual.md)"],
    [1, undefined],
  ]);
  expect(unread.join("\n")).toMatch(
    /Submodules are not read: lib.*binary.md is not UTF-8.*huge.md is larger than 4 MB.*latin.md has lines/s,
  );
});

test("keeps the list of what it did not read short", () => {
  const names = Array.from({ length: 20 }, (_, at) => `part-${at}`);
  const repo = moved(Object.fromEntries(names.map((name) => [`${name}.md`, Buffer.from([0x89, 0, 0xff])])));
  for (const name of names) repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},${name}`);
  repo.git("commit", "-qm", "Add submodules");
  expect(repo.exits(1, "drift").unread).toHaveLength(21);
  for (const command of ["drift", "status", "findings"]) {
    const { stdout } = repo.run(command);
    expect(stdout).toContain("Submodules are not read: part-0, part-1, part-10 and 17 more.");
    expect(stdout).toContain("and 15 more, which --json lists");
  }
});

test("runs no filter, diff driver or monitor of the repository's", () => {
  const repo = moved({ ".gitattributes": "* filter=spy diff=spy\n" });
  const [spy, mark] = [`${scratch()}/spy`, `${scratch()}/ran`];
  writeFileSync(spy, `#!/bin/sh\ntouch ${mark}\ncat\n`);
  chmodSync(spy, 0o755);
  for (const key of [
    "filter.spy.clean",
    "filter.spy.smudge",
    "diff.spy.textconv",
    "diff.spy.command",
    "diff.external",
    "core.fsmonitor",
  ])
    repo.git("config", key, spy);
  repo.git("config", "filter.spy.required", "true");
  repo.write({ "README.md": "Now read [it](guide.md).\n" });
  for (const args of [[], ["--range", "HEAD^..HEAD"]]) repo.exits(1, "drift", ...args);
  repo.json("drift", "--staged");
  expect(existsSync(mark)).toBe(false);
  repo.git("-c", "core.fsmonitor=false", "add", "README.md");
  expect(existsSync(mark)).toBe(true);
});

test("after a new commit it reads only that one, and a damaged cache changes no answer", () => {
  const repo = moved();
  for (let at = 0; at < 8; at++) repo.commit({ "a.txt": `${at}\n` });
  const first = repo.exits(1, "drift");
  const cached = () => readdirSync(repo.path(".git/fieldwork")).map((name) => repo.path(`.git/fieldwork/${name}`));
  for (const file of cached()) appendFileSync(file, readFileSync(file).subarray(0, 30));
  expect(repo.exits(1, "drift")).toEqual(first);

  // The trees of the old commits are taken away, so reading one again would fail.
  const trees = repo.git("log", "--format=%T", "HEAD^").split("\n");
  repo.commit({ "a.txt": "last\n" });
  for (const tree of trees) repo.delete(`.git/objects/${tree.slice(0, 2)}/${tree.slice(2)}`);
  expect(repo.exits(1, "drift")).toMatchObject({
    findings: first.findings,
    unread: [],
    read: { commits: first.read.commits + 1 },
  });
});

test("a document's text cannot drive the terminal", () => {
  const { stdout } = moved({ "a.md": "\x1b[2J [x](guide.md)\n" }).run("drift");
  expect(stdout).toContain("a.md:1");
  expect(stdout).not.toContain("\x1b");
});

test("an untracked symlink is no missing code, which would switch the checks of values off", () => {
  const repo = repository().commit({
    "config.js": "export const config = {\n  maxRetries: 5,\n};\n",
    "README.md": "The option `maxRetries` is 5 by default.\n",
  });
  repo.commit({ "config.js": "export const config = {\n  maxRetries: 8,\n};\n" });
  symlinkSync("elsewhere", repo.path("skills"));
  expect(repo.exits(1, "drift")).toMatchObject({ findings: [{ kind: "value" }], unread: [] });
});
