// A person's command neither destroys nor commits what git does not have.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, repository, Sandbox, scratch, workspace } from "./support/sandbox.ts";

const NOTES = { "fields/n/a.md": "A.\n", "fields/n/b.md": "See [a](a.md).\n" };
const tracked = (box: Sandbox): string[] => box.git("ls-tree", "-r", "--name-only", "HEAD", "fields").split("\n");
const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ file, reason }) => [file, reason]));

describe.each(["assume-unchanged", "skip-worktree"])("a file marked %s", (flag) => {
  test("stops every command that would lose or commit its edit", () => {
    const box = workspace({ ...NOTES, "docs/d.md": "D.\n" });
    box.git("update-index", `--${flag}`, "fields/n/b.md", "fieldwork.yaml");
    box.write({ "fields/n/b.md": "See [a](a.md). Private.\n", "fieldwork.yaml": "format: 1 # private\n" });
    const before = box.checkout();
    for (const command of ["rm n/b", "rm -r n", "mv n/b n/c", "mv n/a n/c", "mv n m", "mount docs --as docs"])
      expect(box.exits(3, ...command.split(" ")).error.message).toContain("hidden from `git status`");
    expect([box.checkout(), box.read("fields/n/b.md")]).toEqual([before, "See [a](a.md). Private.\n"]);

    const [, kept = ""] = /git show '?([^'`]+)/.exec(box.json("rm", "n/b", "--force").notice) ?? [];
    expect([tracked(box), box.git("show", kept)]).toEqual([["fields/n/a.md"], "See [a](a.md). Private."]);
  });

  test("is committed with a change if it has no edit, and keeps its mark", () => {
    const box = workspace(NOTES);
    box.git("update-index", `--${flag}`, "fields/n/b.md");
    const mark = box.git("ls-files", "-v", "fields/n/b.md");
    box.json("mv", "n/a", "n/c");
    expect([box.git("show", "HEAD:fields/n/b.md"), box.git("ls-files", "-v", "fields/n/b.md")]).toEqual([
      "See [a](c.md).",
      mark,
    ]);
  });
});

test("a large change commits no hidden edit, staged work or moved submodule beside it", () => {
  const many = Object.fromEntries(Array.from({ length: 110 }, (_, at) => [`fields/big/${at}.md`, `Note ${at}.\n`]));
  const box = workspace({ ...NOTES, ...many });
  const inner = box.write({ "fields/sub/s.md": "S.\n" }).at("fields/sub");
  inner.git("init", "-q");
  inner.commit();
  box.commit().git("update-index", "--assume-unchanged", "fields/n/a.md");
  inner.commit({ "s.md": "Moved on.\n" });
  box.write({ "fields/n/a.md": "Private.\n", "fields/n/b.md": "Staged.\n" }).git("add", "fields/n/b.md");
  const status = box.git("status", "--porcelain");
  box.json("mv", "big", "huge");
  expect(box.git("diff", "--name-only", "HEAD~", "HEAD", "--", "fields/n", "fields/sub")).toBe("");
  expect([box.git("status", "--porcelain"), box.ids("huge", "--limit", "200").length]).toEqual([status, 110]);
});

test("staged content that is off the disk is not written over", () => {
  const box = workspace(NOTES).write({ "fields/n/new.md": "Staged only.\n" });
  box.git("add", ".");
  const source = new Sandbox(scratch()).write({ "new.md": "From elsewhere.\n" });
  box.delete("fields/n/new.md").exits(3, "import", source.dir, "--field", "n");
  expect(box.git("show", ":fields/n/new.md")).toBe("Staged only.");
});

test("a sparse checkout is not half moved", () => {
  const box = workspace({ ...NOTES, "fields/n/deep/c.md": "C.\n", "fields/n/deep/c.png": "", "fields/o/o.md": "O.\n" });
  box.git("sparse-checkout", "set", "--no-cone", "/*", "!/fields/n/deep/");
  expect(box.exits(3, "mv", "n", "m").error.message).toContain("not checked out");
  box.json("mv", "o", "p");
  expect([tracked(box).length, box.git("status", "--porcelain")]).toEqual([5, ""]);
});

test("a folder takes along the ignored files that stay ignored, and names what it leaves", () => {
  const box = workspace({
    ...NOTES,
    ".gitignore": "*.log\n/fields/n/here.png\n",
    "fields/n/.gitignore": "diary.md\n",
    "fields/n/diary.md": "Private.\n",
    "fields/n/a.log": "Log.\n",
    "fields/n/here.png": "Private.\n",
  });
  symlinkSync("a.md", box.path("fields/n/link.md"));
  box.commit().exits(3, "mv", "fields/n/here.png", "there.png");
  expect(reasons(box.json("mv", "n", "m"))).toEqual({
    "fields/n/here.png": "git ignores it only here",
    "fields/n/link.md": "a symlink",
  });
  expect(tracked(box)).toEqual(["fields/m/.gitignore", "fields/m/a.md", "fields/m/b.md", "fields/n/link.md"]);
  expect([box.read("fields/m/diary.md"), box.exists("fields/m/a.log")]).toEqual(["Private.\n", true]);
  expect(box.git("status", "--porcelain")).toBe("");
});

test.each(["cloned", "not cloned", "untracked"])("nothing is written through another repository (%s)", (state) => {
  const box = workspace(NOTES);
  const inner = box.write({ "fields/n/sub/s.md": "S.\n" }).at("fields/n/sub");
  inner.git("init", "-q");
  inner.commit();
  if (state !== "untracked") box.commit();
  if (state === "not cloned") mkdirSync(box.delete("fields/n/sub").path("fields/n/sub"));
  const [before, source] = [box.checkout(), new Sandbox(scratch()).write({ "x.md": "X.\n" })];
  for (const command of [
    ["add", "n/sub", "Hello."],
    ["add", "n/sub/deep", "Hello.", "--no-commit"],
    ["import", source.dir, "--field", "n/sub"],
    ["mv", "n/a", "n/sub/a"],
    ["mv", "n", "m"],
  ])
    expect(box.exits(3, ...command).error.message).toContain("repository at fields/n/sub");
  expect(box.checkout()).toEqual(before);
});

/** FIELDWORK_CASELESS_DIR names a folder on a disk that ignores case, where the temporary folder's does not. */
describe("a change of case alone", () => {
  function caseless(): Sandbox {
    const dir = mkdtempSync(join(process.env.FIELDWORK_CASELESS_DIR ?? scratch(), "case-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const box = new Sandbox(dir);
    box.git("init", "-q");
    return box.commit({ "fieldwork.yaml": "format: 1\n", ...NOTES, "fields/n/p.png": "P" });
  }
  const listing = (box: Sandbox, folder: string): string[] => readdirSync(box.path(folder)).sort();

  test("renames a note, an attachment and a folder", () => {
    const box = caseless().write({ "staged.txt": "Mine.\n" });
    box.git("add", "staged.txt");
    box.json("mv", "n/a", "A");
    box.json("mv", "fields/n/p.png", "P.png");
    box.json("mv", "n", "N");
    expect(tracked(box)).toEqual(["fields/N/A.md", "fields/N/P.png", "fields/N/b.md"]);
    expect([listing(box, "fields"), listing(box, "fields/N")]).toEqual([["N"], ["A.md", "P.png", "b.md"]]);
    expect([box.read("fields/N/b.md"), box.git("status", "--porcelain")]).toEqual([
      "See [a](A.md).\n",
      "A  staged.txt",
    ]);
  });

  test("can be left for the person to commit", () => {
    const box = caseless().write({ "fields/n/a.md": "A draft.\n" });
    expect(box.json("mv", "n/a", "A").commit).toBeNull();
    expect(box.ids("n").sort()).toEqual(["n/A", "n/b"]);
    expect([tracked(box.commit())[0], box.read("fields/n/A.md")]).toEqual(["fields/n/A.md", "A draft.\n"]);
  });

  test("does not lead into a submodule", (context) => {
    const box = caseless();
    context.skip(!box.exists("FIELDS"), "this disk tells cases apart");
    box.git("update-index", "--add", "--cacheinfo", `160000,${box.git("rev-parse", "HEAD")},fields/shared`);
    mkdirSync(box.path("fields/shared"));
    box.commit().exits(2, "add", "Shared", "Hello.");
    expect(listing(box, "fields/shared")).toEqual([]);
  });

  test("is undone after a kill", () => {
    const box = caseless();
    const killer = `require("node:diagnostics_channel").subscribe("fieldwork:step", (step) => {
      if (step === "change.staged") process.kill(process.pid, "SIGKILL");
    });`;
    box.write({ ".git/killer.cjs": killer }).exec(process.execPath, ["-r", "./.git/killer.cjs", BIN, "mv", "n", "N"]);
    expect(listing(box, "fields")).toEqual(["N"]);
    box.json("runs");
    expect([listing(box, "fields"), listing(box, "fields/n")]).toEqual([["n"], ["a.md", "b.md", "p.png"]]);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});

describe("an import leaves out what git ignores at its source", () => {
  const VAULT = {
    ".gitignore": "private/\n*.key.png\n",
    "notes/.gitignore": "draft-*\n!draft-shared.md\n",
    "notes/a.md": "![](door.key.png) ![](map.png)\n",
    "notes/door.key.png": "Key",
    "notes/map.png": "Map",
    "notes/draft-1.md": "Mine.\n",
    "notes/draft-shared.md": "Ours.\n",
    "notes/global.md": "Mine.\n",
    "notes/private/diary.md": "Mine.\n",
  };

  test.each(["a repository", "no repository"])("in a subfolder of %s", (kind) => {
    const source = (kind === "a repository" ? repository() : new Sandbox(scratch())).write(VAULT);
    const box = workspace();
    box.git("config", "--global", "core.excludesFile", source.write({ global: "global.md\n" }).path("global"));
    expect(reasons(box.json("import", source.path("notes"), "--field", "v"))).toEqual({
      ".gitignore": "hidden",
      ...Object.fromEntries(["door.key.png", "draft-1.md", "global.md", "private"].map((at) => [at, "git ignores it"])),
    });
    expect(tracked(box)).toEqual(["fields/v/a.md", "fields/v/draft-shared.md", "fields/v/map.png"]);
    for (const path of ["notes/private", "notes/private/diary.md"])
      box.exits(3, "import", source.path(path), "--field", "p");
    expect(box.json("import", source.path("notes/private"), "--field", "p", "--force").imported).toBe(1);
  });

  test("by each repository's own rules, which spare what it tracks, and runs none of its programs", () => {
    const source = repository().commit({ "old.md": "Shared.\n" });
    source.write({
      ".git/info/exclude": "old.md\nnew.md\n",
      "new.md": "Mine.\n",
      "in/a.md": "A.\n",
      "in/b.md": "B.\n",
    });
    source.at("in").git("init", "-q");
    source.git("update-index", "--add", "--cacheinfo", `160000,${source.git("rev-parse", "HEAD")},absent`);
    mkdirSync(source.write({ "in/.git/info/exclude": "b.md\n" }).path("absent"));
    source.git("config", "core.fsmonitor", "touch ran; false");
    const box = workspace();
    expect(reasons(box.json("import", source.dir, "--field", "v"))).toEqual({
      absent: "a submodule that is not checked out",
      "in/b.md": "git ignores it",
      "new.md": "git ignores it",
    });
    expect([tracked(box), source.exists("ran")]).toEqual([["fields/v/in/a.md", "fields/v/old.md"], false]);
  });

  test("of patterns and their resources", () => {
    const skill = (name: string): string => `---\nname: ${name}\ndescription: Does ${name}.\n---\nSteps.\n`;
    const source = repository().write({
      ".git/info/exclude": "mine/\ntokens.json\n",
      "mine/SKILL.md": skill("mine"),
      "ours/SKILL.md": skill("ours"),
      "ours/tokens.json": "{}",
    });
    const imported = workspace().json("pattern", "import", source.dir);
    expect(imported.files).toEqual(["patterns/ours/SKILL.md"]);
    expect(reasons(imported)).toEqual({ mine: "git ignores it", "ours/tokens.json": "git ignores it" });
  });
});

test("an import names other prose however many images it passes over, and keeps a hidden edit", () => {
  const images = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`${at}.png`, ""]));
  const source = new Sandbox(scratch()).write({ ...images, "a.md": "A.\n", "z.rst": "Z.\n" });
  const box = workspace();
  expect(box.run("import", source.dir, "--field", "v").stdout).toContain("skipped z.rst");
  box.git("update-index", "--assume-unchanged", "fields/v/a.md");
  box.write({ "fields/v/a.md": "Mine.\n" });
  const again = box.json("import", source.write({ "a.md": "Newer.\n" }).dir, "--field", "v");
  expect([reasons(again)["a.md"], box.read("fields/v/a.md")]).toEqual([expect.stringContaining("edited"), "Mine.\n"]);
});
