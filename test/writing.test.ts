import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BIN, repository, type Sandbox, workspace } from "./support/sandbox.ts";

const NOTES = {
  "fields/ops/a.md": "---\nrelates: [ops/b]\n---\nSee [b](b.md#top) and [[b|it]], not `[[b]]`.\n",
  "fields/ops/b.md": "Backups are kept for thirty days. Back to [a](a.md). ![](img/p.png)\n",
  "fields/ops/img/p.png": "png",
  "fields/dev/c.md": "Code is reviewed by two people.\n",
  "fields/dev/c-b.placement.yaml": "chunk: dev/c\nscope: ops/b # why not\ntype: relates\n",
};

const committed = (w: Sandbox) => w.git("show", "--format=", "--name-only", "--no-renames").split("\n").sort();
const isWhole = (w: Sandbox) => expect(w.json("check").problems).toEqual([]);

test("init is safe to repeat, and works before the first commit", () => {
  const w = repository().write({ "other.txt": "x" });
  w.git("add", "other.txt");
  expect(w.json("init").created).toBe(true);
  expect(committed(w).filter((path) => !path.startsWith("policies/"))).toEqual(["fieldwork.yaml"]);
  expect(w.exists("fields")).toBe(true);
  expect(w.json("init")).toMatchObject({ created: false, commit: null });
  expect(w.at("fields").exits(2, "init").error.message).toContain("holds notes of the workspace");
  expect(w.git("status", "--porcelain")).toBe("A  other.txt");
});

describe.each([
  ["add", "ops", "New."],
  ["place", "ops/a", "core/material"],
  ["mv", "ops/b", "dev/"],
  ["rm", "ops/b"],
  ["import", "docs", "--field", "in"],
  ["mount", "docs", "--as", "docs"],
])("%s", (...command) => {
  const busy = () => {
    const w = workspace({ ...NOTES, "docs/d.md": "D.\n", "code.txt": "1\n", "fields/x/y.md": "Y.\n" });
    w.write({ "code.txt": "2\n", "fields/x/staged.md": "S.\n" }).git("add", ".");
    return w.write({ "code.txt": "3\n", "fields/x/y.md": "Edited.\n", "fields/x/new.md": "N.\n" });
  };

  test("commits exactly its own paths", () => {
    const w = busy();
    const work = () => [w.checkout().status, w.git("diff"), w.git("diff", "--cached")];
    const before = work();
    const { commit, files } = w.json(...command);
    expect(commit).toBe(w.git("rev-parse", "HEAD"));
    expect(committed(w)).toEqual(files.sort());
    expect(work()).toEqual(before);
  });

  test("leaves the branch and index alone with --no-commit", () => {
    const w = busy();
    const { head, index, status } = w.checkout();
    expect(w.json(...command, "--no-commit").commit).toBeNull();
    expect(w.checkout()).toMatchObject({
      head,
      index,
      status: expect.not.stringMatching(`^${status.replaceAll("?", "\\?")}$`),
    });
  });
});

describe("uncommitted edits are never swept into a commit", () => {
  test.each([
    ["fields/ops/a.md", "mv", "ops/b", "z"],
    ["fields/ops/b.md", "mv", "ops/b", "z"],
    ["fields/ops/a.md", "rm", "ops/b"],
    ["fields/ops/a.md", "place", "ops/a", "ops/b", "--remove"],
    ["fieldwork.yaml", "mount", "docs", "--as", "docs"],
  ])("in %s, by %s", (file, ...command) => {
    const w = workspace({ ...NOTES, "docs/d.md": "D.\n" });
    w.write({ [file]: `${w.read(file)}# Private draft\n` });
    expect(w.json(...command)).toMatchObject({ commit: null, notice: expect.stringContaining(file) });
    expect(w.git("rev-list", "--count", "HEAD")).toBe("1");
    w.git("grep", "--untracked", "Private draft");
  });

  test("nor is a placement on a note that is not committed", () => {
    const w = workspace(NOTES).write({ "fields/ops/draft.md": "Draft.\n" });
    expect(w.json("place", "ops/a", "draft", "--relates")).toMatchObject({ commit: null, notice: expect.any(String) });
  });
});

test("add takes a name, keys, placements and stdin", () => {
  const w = workspace(NOTES);
  const options = ["--name", "keep", "--set", "days=30", "--set", "build=007", "--set", "id=x", "--relates", "b"];
  w.exec(process.execPath, [BIN, "add", "ops", "-", ...options], "---\nid: y\n---\nText.\r\n");
  const { body, placements } = w.json("show", "ops/keep");
  expect(body).toEqual({ days: 30, build: "007", id: "x", text: "Text." });
  expect(placements.map(({ scope_id }) => scope_id)).toEqual(["ops", "ops/b"]);
  w.exits(2, "add", "ops", " ");
});

test("names are valid on Windows and on disks that ignore case", () => {
  const w = workspace(NOTES);
  for (const args of [["CON"], ['a<b>:"c|?*. '], ["😀"], ["x", "--name", "nul"], ["x", "--name", "a: b?"]])
    expect(w.json("add", "ops", ...args).files[0]).toMatch(/^fields\/ops\/[a-z0-9-]+-[a-z0-9]{6}\.md$/);
  for (const field of ["OPS", "aux", "a:b", "ops/x.", "../up", "_x", "runs"]) w.exits(2, "add", field, "Text.");
  for (const name of ["B", "com1", "why?"]) w.exits(2, "mv", "ops/a", name);
  w.exits(3, "add", "ops", "Text.", "--name", "A");
});

test("a write that breaks a spec, or that git would ignore, changes nothing", () => {
  const w = workspace({
    ...NOTES,
    "fields/s/_index.md": "---\nspec: {required: [owner]}\n---\n",
    ".gitignore": "tmp\n",
  });
  const before = w.checkout();
  for (const command of [
    ["add", "s", "x"],
    ["place", "ops/a", "s"],
    ["mv", "ops/a", "s/"],
    ["add", "tmp", "x", "--no-commit"],
  ])
    w.exits(3, ...command);
  expect(w.checkout()).toEqual(before);
});

test("place rewrites no note, is one placement when repeated, and cannot undo a folder or a link", () => {
  const w = workspace(NOTES);
  const place = ["place", "ops/a", "dev/c", "--kind", "binding"];
  expect(w.json(...place, "--why", "Both.").files).toEqual([expect.stringMatching(/\.placement\.yaml$/)]);
  expect(w.json(...place).commit).toBeNull();
  w.json(...place, "--remove");
  expect(w.git("diff", "HEAD~2")).toBe("");
  expect(w.exits(3, "place", "ops/a", "ops", "--remove").error.message).toContain("fieldwork mv");
  expect(w.exits(3, "place", "ops/b", "ops/a", "--remove").error.message).toContain("link");
});

describe("mv", () => {
  test("keeps a note's placements, and its links both ways", () => {
    const w = workspace(NOTES);
    expect(w.json("mv", "fields/ops/b.md", "fields/dev/new name.md").id).toBe("dev/new name");
    expect(w.read("fields/ops/a.md")).toBe(
      "---\nrelates: [dev/new name]\n---\nSee [b](../dev/new%20name.md#top) and [[new name|it]], not `[[b]]`.\n",
    );
    expect(w.read("fields/dev/new name.md")).toContain("[a](../ops/a.md). ![](../ops/img/p.png)");
    expect(w.read("fields/dev/c-b.placement.yaml")).toContain("scope: dev/new name # why not");
    isWhole(w);
  });

  test("takes a folder's attachments along, and the links to them", () => {
    const pictures = (folder: string) => `![](../${folder}/img/p.png) <img src="../${folder}/img/p.png"> ![[p.png]]\n`;
    const w = workspace({ ...NOTES, "fields/dev/d.md": pictures("ops") });
    w.json("mv", "ops", "run");
    expect(w.exists("fields/ops")).toBe(false);
    expect(w.read("fields/run/b.md")).toBe(NOTES["fields/ops/b.md"]);
    expect(w.read("fields/dev/d.md")).toBe(pictures("run"));
    isWhole(w);
  });

  test("keeps a folder whole whose name is in NFD, and a script executable", () => {
    const folder = "fields/café".normalize("NFD");
    const w = workspace({ [`${folder}/a.md`]: "A.\n", [`${folder}/run.sh`]: "", "fields/o/b.md": "[a](../café/a.md)" });
    chmodSync(w.path(`${folder}/run.sh`), 0o755);
    w.commit().json("add", "café", "N.", "--name", "n");
    expect(readdirSync(w.path("fields"))).toHaveLength(2);
    w.json("mv", "café", "bar");
    expect(w.ids("bar")).toEqual(["bar/a", "bar/n"]);
    expect(w.git("ls-files", "-s", "fields/bar/run.sh")).toMatch(/^100755/);
    isWhole(w);
  });

  test("renames an attachment", () => {
    const w = workspace({ ...NOTES, "fields/dev/d.md": "![[p.png|20]] ![[img/p.png]]\n" });
    w.json("mv", "fields/ops/img/p.png", "fields/ops/pics/q.png");
    expect(w.read("fields/ops/b.md")).toContain("![](pics/q.png)");
    expect(w.read("fields/dev/d.md")).toBe("![[q.png|20]] ![[pics/q.png]]\n");
    w.exits(2, "mv", "fields/ops/pics/q.png", "../q.png");
  });

  test("touches no reference to a fixed id, and lets no name capture another note's link", () => {
    const w = workspace({
      "fields/a/x.md": "---\nid: fixed\n---\n",
      "fields/a/y.md": "---\nrelates: fixed\n---\n[[z]]\n",
      "fields/b/z.md": "Z.\n",
    });
    expect(w.json("mv", "fixed", "z").id).toBe("fixed");
    expect(w.read("fields/a/y.md")).toBe("---\nrelates: fixed\n---\n[[b/z]]\n");
  });

  test("refuses a taken name, a folder into itself, a built-in and a broken file", () => {
    const w = workspace(NOTES);
    w.exits(3, "mv", "ops/a", "b");
    w.exits(2, "mv", "ops", "ops/inner");
    w.exits(3, "mv", "core/question", "ops/");
    w.write({ "fields/ops/bad.md": "---\na: [\n---\n" });
    expect(w.exits(3, "mv", "bad", "worse").error).toMatchObject({ file: "fields/ops/bad.md", line: 2 });
  });
});

test("rm takes the placements along, says which links are left, and guards folders and unsaved edits", () => {
  const w = workspace(NOTES);
  expect(w.json("rm", "ops/b").linked_from).toEqual(["fields/ops/a.md"]);
  expect(w.exists("fields/dev/c-b.placement.yaml")).toBe(false);
  expect(w.json("check").problems.map(({ code }) => code)).toEqual(["unresolved-link", "unresolved-link"]);
  w.write({ "fields/dev/c.md": "Unsaved.\n" }).exits(3, "rm", "dev");
  w.exits(3, "rm", "dev", "-r");
  expect(w.json("rm", "dev", "-r", "-f").commit).not.toBeNull();
  expect(w.git("status", "--porcelain")).toBe("");
});

describe("check --fix", () => {
  test.each([
    ["staged", "fields/ops/b.md", "fields/dev/z.md"],
    ["committed", "fields/ops/b.md", "fields/dev/z.md"],
    ["staged", "fields/ops", "fields/run"],
    ["committed", "fields/ops", "fields/dev/ops"],
  ])("mends a %s git mv of %s", (state, from, to) => {
    const w = workspace(NOTES);
    w.git("mv", from, to);
    if (state === "committed") w.commit();
    expect(w.exits(1, "check").problems.find(({ severity }) => severity === "error").hint).toContain("check --fix");
    const { problems, commit } = w.json("check", "--fix");
    expect(problems).toEqual([]);
    expect(commit !== null).toBe(state === "committed");
    expect(w.json("show", "dev/c").placements).toHaveLength(2);
  });

  test("mends the images of a moved note", () => {
    const w = workspace({ "fields/a/x.md": "![](p.png)\n", "fields/a/p.png": "png", "fields/b/y.md": "Y.\n" });
    w.git("mv", "fields/a/x.md", "fields/b");
    w.commit().json("check", "--fix");
    expect(w.read("fields/b/x.md")).toBe("![](../a/p.png)\n");
  });

  test.each(["ops/x", "fixed"])("removes placements on %s once it is deleted, but never a typo", (id) => {
    const w = workspace({
      "fields/ops/x.md": `---\nid: ${id}\n---\nX.\n`,
      "fields/ops/y.md": `---\nrelates: [${id}, typo]\n---\n`,
    });
    w.delete("fields/ops/x.md").commit().exits(1, "check", "--fix");
    expect(w.read("fields/ops/y.md")).toBe("---\nrelates: [typo]\n---\n");
  });

  test("mends a placement that another branch made on a note's old name", () => {
    const w = workspace(NOTES);
    w.git("switch", "-qc", "other");
    w.json("place", "dev/c", "ops/a", "--kind", "binding");
    w.git("switch", "-q", "main");
    w.json("mv", "ops/a", "z");
    w.git("merge", "-q", "--no-edit", "other");
    expect(w.run("check").stdout).toMatch(/placement\.yaml:2:8: error: .*"ops\/a".*\n.*moved to ops\/z.*check --fix/);
    expect(w.json("check", "--fix").problems).toEqual([]);
  });
});

test("errors read file:line:column", () => {
  const w = workspace({
    "fields/n/a.md": "---\ntitle: T\nrelates: [n, gone]\nspec:\n  ordered: perhaps\n---\n\nSee [[nothing]].\n",
    "fields/n/a.placement.yaml": "chunk: n/a\nscope: n\ntype: related\n",
  });
  const places = w.run("check").stdout.match(/^\S+:\d+:\d+/gm);
  expect(places).toEqual(["a.md:3:14", "a.md:5:12", "a.md:8:5", "a.placement.yaml:3:7"].map((at) => `fields/n/${at}`));
  expect(w.write({ "fieldwork.yaml": "format: 1\nmount: x\n" }).run("check").stderr).toMatch(/^fieldwork.yaml:2:\d+: /);
});

test("mv follows wikilinks in properties", () => {
  const front = (note: string, image: string) =>
    `---\nup: "[[${note}]]" # parent\nsee:\n  - '[[c]]'\n  - "[[${note}#Top|it]]"\ncover: "[[${image}]]"\n---\nText.\n`;
  const w = workspace({ ...NOTES, "fields/dev/d.md": front("b", "p.png") });
  w.json("mv", "ops/b", "ops/e");
  w.json("mv", "fields/ops/img/p.png", "q.png");
  expect(w.read("fields/dev/d.md")).toBe(front("e", "q.png"));
});

test.runIf(process.platform === "linux")("mv changes the case of a name, but not into a neighbour's", () => {
  const w = workspace(NOTES);
  w.exits(2, "mv", "ops/b", "ops/A");
  expect(w.json("mv", "ops/b", "ops/B").id).toBe("ops/B");
  expect(w.read("fields/ops/a.md")).toContain("(B.md#top)");
  isWhole(w);
});

test.runIf(process.platform === "linux")("check reports a file name that is not UTF-8, committed or not", () => {
  const w = workspace(NOTES);
  writeFileSync(Buffer.concat([Buffer.from(w.path("fields/ops/caf")), Buffer.from("\xe9.md", "latin1")]), "Text.\n");
  expect(w.exits(1, "check").problems).toMatchObject([{ code: "not-utf8" }]);
  expect(w.commit().exits(1, "check").problems).toMatchObject([{ code: "not-utf8" }]);
});
