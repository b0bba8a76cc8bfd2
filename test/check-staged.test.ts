import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { note, repository, type Sandbox, scratch, workspace } from "./support/sandbox.ts";

const A = "fields/notes/a.md";
const BROKEN = "---\nrelates: [notes/nowhere]\n---\nA note.\n";

function hooked(files: Record<string, string> = {}): Sandbox {
  const box = workspace({ [A]: "A note.\n", "fields/notes/b.md": "Another.\n", ...files });
  box.json("hooks", "install");
  return box;
}

function stage(box: Sandbox, files: Record<string, string> = {}): Sandbox {
  box.write(files).git("add", "-A");
  return box;
}

const commit = (box: Sandbox, ...args: string[]) => box.exec("git", ["commit", "-m", "Try", ...args]).status;
const errors = (box: Sandbox, ...args: string[]) =>
  box.exits(1, "check", ...args).problems.map(({ file, code }) => `${file} ${code}`);

describe("what is judged", () => {
  test("the staged blob, and nothing is changed or stashed", () => {
    const box = stage(hooked(), { [A]: BROKEN }).write({ [A]: "Mended.\n" });
    const before = box.checkout();
    expect(errors(box, "--staged")).toEqual([`${A} broken-placement`]);
    expect([box.checkout(), box.read(A)]).toEqual([before, "Mended.\n"]);
    expect(commit(box)).toBe(1);

    stage(box).write({ [A]: BROKEN });
    expect(commit(box)).toBe(0);
    expect([box.read(A), box.git("stash", "list")]).toEqual([BROKEN, ""]);
  });

  test("`commit -a` and `commit <path>` are judged on what they commit", () => {
    const box = hooked().write({ [A]: BROKEN, "fields/notes/b.md": "Edited.\n" });
    expect([commit(box, "-a"), commit(box, A)]).toEqual([1, 1]);
    expect(commit(stage(box), "fields/notes/b.md")).toBe(0);
    expect(commit(box.write({ [A]: "Mended.\n" }), "-a")).toBe(0);
  });

  test("the first commit", () => {
    const box = stage(repository(), { "fieldwork.yaml": "format: 1\n", [A]: BROKEN });
    box.json("hooks", "install");
    expect(commit(box)).toBe(1);
    expect(commit(stage(box, { [A]: "Mended.\n" }))).toBe(0);
  });

  test("files that the change does not touch", () => {
    const box = hooked({ "fields/notes/b.md": "---\nrelates: [notes/a]\n---\n" });
    box.git("mv", A, "fields/notes/c.md");
    const before = box.checkout();
    expect(box.exits(1, "check", "--staged").problems).toMatchObject([
      { file: "fields/notes/b.md", hint: expect.stringContaining("notes/c") },
    ]);
    expect(box.checkout()).toEqual(before);
    box.git("mv", "fields/notes/c.md", A);
    stage(box, { "fields/notes/_index.md": "---\nspec: {required: [owner]}\n---\n" });
    expect(errors(box, "--staged")).toEqual([`${A} missing-key`, "fields/notes/b.md missing-key"]);
  });

  test("an old problem blocks nothing, even in the file that is edited", () => {
    const box = hooked({ [A]: BROKEN });
    expect(commit(stage(box, { [A]: `${BROKEN}More.\n`, "fields/notes/c.md": "New.\n" }))).toBe(0);
    expect(errors(box)).toEqual([`${A} broken-placement`]);
  });

  test("no model is loaded", () => {
    const box = stage(hooked({ "fieldwork.yaml": "format: 1\nmodel: none-such\n" }), { [A]: "Edited.\n" });
    box.env.FIELDWORK_MODEL = "none-such";
    expect(box.json("check", "--staged")).toEqual({ problems: [], trips: [] });
  });
});

describe("fieldwork.yaml", () => {
  const [SOUND, UNSOUND] = [{ "fieldwork.yaml": "format: 1\n" }, { "fieldwork.yaml": "format: 1\nmount: x\n" }];

  test("a staged fault is a problem, whatever is on disk", () => {
    const box = stage(hooked(), UNSOUND);
    for (const onDisk of [UNSOUND, SOUND]) {
      expect(box.write(onDisk).exits(1, "check", "--staged").problems).toMatchObject([
        { code: "invalid-config", file: "fieldwork.yaml", line: 2 },
      ]);
    }
    expect(commit(box)).toBe(1);
  });

  test("a fault that is only on disk neither blocks nor blinds", () => {
    const box = hooked();
    expect(errors(stage(box, { [A]: BROKEN }).write(UNSOUND), "--staged")).toEqual([`${A} broken-placement`]);
    expect(commit(stage(box, { ...SOUND, [A]: "Mended.\n" }).write(UNSOUND))).toBe(0);
  });

  test("a committed fault warns, and can be mended", () => {
    const box = stage(hooked().commit(UNSOUND), { "README.md": "Unrelated.\n" });
    expect(box.json("check", "--staged").problems).toMatchObject([{ severity: "warning" }]);
    expect(commit(box)).toBe(0);
    expect(commit(stage(box, { ...SOUND, [A]: BROKEN }))).toBe(1);
    expect(commit(stage(box, { [A]: "Mended.\n" }))).toBe(0);
  });
});

describe("merges", () => {
  test("one that git finds clean but that breaks a spec is stopped, with its fix", () => {
    const box = hooked({ "fields/adr/_index.md": "---\nspec: {unique: [number]}\n---\n" });
    box.git("switch", "-qc", "topic");
    box.commit({ "fields/adr/x.md": "---\nnumber: 1\n---\n" }).git("switch", "-q", "main");
    const head = box.commit({ "fields/adr/y.md": "---\nnumber: 1\n---\n" }).git("rev-parse", "HEAD");
    const { status, stderr } = box.exec("git", ["merge", "--no-edit", "topic"]);
    expect([status, box.git("rev-parse", "HEAD")]).toEqual([1, head]);
    expect(stderr).toContain("Change `number` in one of them.");
    expect(commit(box)).toBe(1);
    expect(commit(stage(box, { "fields/adr/x.md": "---\nnumber: 2\n---\n" }))).toBe(0);
  });

  test("`accept` passes the hooks, and unrelated staged work is neither judged nor lost", () => {
    const box = hooked().withProposer();
    box.json("accept", box.propose("notes", note("First.", "notes")));
    const run = box.propose("notes", note("Second.", "notes"));
    stage(box, { [A]: BROKEN }).json("accept", run);
    expect(box.git("status", "--porcelain")).toBe(`M  ${A}`);
    expect(box.ids("notes")).toHaveLength(4);
  });

  test("a note that skipped the hook on a run's branch is refused later", () => {
    const box = hooked().withProposer();
    const run = box.propose("notes", note("First.", "notes"));
    const linked = box.at(join(scratch(), "linked"));
    box.git("worktree", "add", "-q", linked.dir, `fieldwork/run/${run}`);
    expect(commit(stage(linked, { "fields/notes/c.md": BROKEN }))).toBe(1);
    expect(commit(linked, "--no-verify")).toBe(0);

    box.json("hooks", "uninstall");
    const before = box.checkout();
    expect(errors(box, "--range", `main..${run}`)).toEqual(["fields/notes/c.md broken-placement"]);
    expect(box.exits(3, "accept", run).error.file).toBe("fields/notes/c.md");
    expect(box.checkout()).toEqual(before);
  });
});

test("a problem that moves with its file is not new, and a second file with it is", () => {
  const box = workspace({ [A]: BROKEN, "fields/notes/_index.md": "---\nspec: {required: [owner]}\n---\n" });
  box.git("mv", A, "fields/notes/b.md");
  expect(stage(box, { "fields/notes/b.md": `${BROKEN}More.\n` }).json("check", "--staged").problems).toEqual([]);
  expect(stage(box, { "fields/notes/c.md": BROKEN }).exits(1, "check", "--staged").problems).toHaveLength(2);
  box.commit().json("mv", "notes/b", "notes/d");
  box.json("mv", "notes", "memos");
  box.commit({ "fields/other/_index.md": "---\nspec: {required: [owner]}\n---\n" }).exits(3, "mv", "memos/d", "other/");
});
