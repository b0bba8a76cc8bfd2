import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BIN, PROJECT, repository, type Sandbox, scratch } from "../support/sandbox.ts";

const scripts = (name: string) => ({ "package.json": `{\n  "scripts": {\n    "${name}": "vitest run"\n  }\n}\n` });
const FILES = { ...scripts("test:unit"), "README.md": "# Relay\n\nRun `npm run test:unit` first.\n", "a.txt": "a\n" };
const RENAMED = scripts("test:fast");
const LEFTHOOK = join(PROJECT, `node_modules/lefthook-${process.platform}-${process.arch}/bin/lefthook`);
const BLOCKING = "format: 1\ndrift: {block: true}\n";

function hooked(files: Record<string, string> = {}, ...options: string[]): Sandbox {
  const box = repository().commit({ ...FILES, ...files });
  box.json("hooks", "install", ...options);
  return box;
}

/** Git sends all that its hooks print to stderr. */
function attempt(box: Sandbox, ...args: string[]): [status: number | null, said: string] {
  const { status, stderr } = box.exec("git", args);
  return [status, stderr];
}
const commit = (box: Sandbox, ...args: string[]) => attempt(box, "commit", "-qm", "Try", ...args);
const warned = [0, expect.stringMatching(/README\.md:3 .*npm run test:fast.*leaves 1 stale line behind/s)];
const stopped = [1, expect.stringMatching(/README\.md:3 .*1 stale line and stopped the/s)];
const silent = [0, ""];

test("with no fieldwork.yaml, it prints what this commit left behind, once, and otherwise nothing", () => {
  const box = hooked();
  expect(commit(box.write({ "a.txt": "b\n" }), "-a")).toEqual(silent);
  expect(commit(box.write(RENAMED), "-a")).toEqual(warned);
  expect(commit(box.write({ "a.txt": "c\n" }), "-a")).toEqual(silent);
  expect(box.git("status", "--porcelain", "--ignored")).toBe("");
});

/** Runs the command that a hook's message names, as the person would paste it. */
function follow(box: Sandbox, said: string): void {
  const command = /^ {2}fieldwork (drift .*)$/m.exec(said)?.[1];
  const { status, stderr } = box.exec("sh", [
    "-c",
    `GIT_EDITOR="echo Try >" && export GIT_EDITOR && "${process.execPath}" "${BIN}" ${command}`,
  ]);
  expect([status, stderr]).toEqual(silent);
}

test.each([["--block"], ["--no-block"]])(
  "with %s, its message leads to one commit with the change and the fixes",
  (option) => {
    const box = hooked({}, option);
    const before = box.git("rev-parse", "HEAD");
    box.write(RENAMED).git("add", ".");
    follow(box, commit(box.write({ "README.md": `${FILES["README.md"]}Draft.\n` }))[1]);
    expect(box.git("rev-parse", "HEAD~")).toBe(before);
    expect(box.git("diff", "--name-only", before, "HEAD")).toBe("README.md\npackage.json");
    expect(box.git("show", "HEAD:README.md")).toBe("# Relay\n\nRun `npm run test:fast` first.");
    expect(box.read("README.md")).toBe("# Relay\n\nRun `npm run test:fast` first.\nDraft.\n");
  },
);

test("it stops neither taking some of our own fixes nor taking them back", () => {
  const box = repository()
    .commit({ ...FILES, "AGENTS.md": FILES["README.md"] })
    .commit(RENAMED);
  box.json("hooks", "install", "--block");
  const { run } = box.json("drift", "--fix");
  expect(box.json("accept", run.id, "--without", "2").accepted).toEqual([1]);
  box.json("revert", run.id);
  expect(box.read("AGENTS.md")).toBe(FILES["README.md"]);
});

test("when it stops the accept of other work, it advises nothing about a merge that is undone", () => {
  const box = hooked({ "fieldwork.yaml": BLOCKING, "fields/n/a.md": "A.\n" });
  const { run } = box.json(
    "exec",
    "--field",
    "n",
    "--path",
    "package.json",
    "--",
    "sh",
    "-c",
    `printf %s '${RENAMED["package.json"]}' > package.json`,
  );
  const { message } = JSON.parse(box.run("accept", run.id, "--attended", "--json").stdout).error;
  expect(message).toMatch(/1 stale line and stopped the merge.*FIELDWORK_DRIFT_BLOCK=false/s);
  expect(message).not.toMatch(/--abort|--apply/);
});

test("a partial commit is judged on what it commits", () => {
  const box = hooked({}, "--block");
  box.write({ ...RENAMED, "README.md": "# Relay\n\nRun `npm run test:fast` first.\n", "a.txt": "b\n" }).git("add", ".");
  expect(commit(box, "package.json")).toEqual(stopped);
  expect(commit(box, "a.txt")).toEqual(silent);
  expect(commit(box)).toEqual(silent);
});

test.each([
  ["fieldwork.yaml", { "fieldwork.yaml": BLOCKING }, []],
  ["the only workspace, in a folder", { "team/fieldwork.yaml": BLOCKING }, []],
  ["--block", {}, ["--block"]],
])("%s makes it stop the commit, until the person says otherwise", (_, files, options) => {
  const box = hooked(files, ...options).write(RENAMED);
  box.json("hooks", "install");
  expect(commit(box, "-a")).toEqual(stopped);
  const once = box.at(".");
  once.env.FIELDWORK_DRIFT_BLOCK = "false";
  expect(commit(once, "-a")).toEqual(warned);
  box.git("reset", "-q", "HEAD~");
  expect(box.json("hooks", "install", "--no-block").blocks).toBe(false);
  expect(commit(box, "-a")).toEqual(warned);
});

test("two branches that are each true can be stopped as a merge", () => {
  const box = hooked({ "README.md": "# Relay\n" }, "--block");
  box.git("switch", "-qc", "topic");
  expect(commit(box.write(RENAMED), "-a")).toEqual(silent);
  box.git("switch", "-q", "main");
  expect(commit(box.write(FILES), "-a")).toEqual(silent);
  expect(attempt(box, "merge", "--no-edit", "topic")).toEqual(stopped);
  expect(commit(box)).toEqual(stopped);
  expect(commit(box.write({ "README.md": "# Relay\n" }), "-a")).toEqual(silent);
});

test("a failure of drift is told, and stops the commit only if blocking was asked for", () => {
  const box = hooked().write(RENAMED);
  const git = box.exec("sh", ["-c", "command -v git"]).stdout.trim();
  const tools = box.at(scratch()).write({
    git: `#!/bin/sh\ncase "$*" in *"ls-files -z --stage"*) echo broken >&2; exit 128 ;; esac\nexec "${git}" "$@"\n`,
  });
  chmodSync(tools.path("git"), 0o755);
  box.env.PATH = tools.dir + delimiter + box.env.PATH;
  const told = { stdout: expect.stringContaining("The documents were not checked: git ls-files failed: broken") };
  expect(box.exec(".git/hooks/pre-commit", [])).toMatchObject({ status: 0, ...told });
  box.json("hooks", "install", "--block");
  expect(box.exec(".git/hooks/pre-commit", [])).toMatchObject({ status: 1, ...told });
});

test("a link that both `check` and `drift` see is printed once, and one that only `check` sees is kept", () => {
  const box = hooked({
    "fieldwork.yaml": "format: 1\n",
    "fields/n/drill.md": "Rehearse a restore.\n",
    "fields/n/hub.md": "See [the drill](drill.md).\n\nSee [[drill]].\n",
  });
  box.delete("fields/n/drill.md").write({ "fields/n/hub.md": `${box.read("fields/n/hub.md")}\nSee [[ahead]].\n` });
  const [status, said] = commit(box, "-a");
  expect([status, said.match(/hub\.md:\d/g)]).toEqual([0, ["hub.md:1", "hub.md:3", "hub.md:5"]]);
});

test.each([
  ["husky", ".husky/pre-commit", [process.execPath, join(PROJECT, "node_modules/husky/bin.js")]],
  ["lefthook", "lefthook.yml", [LEFTHOOK, "install"]],
])("under %s it warns, and stops once asked to", (_, settings, [program, ...args]) => {
  const box = repository().commit({ ...FILES, "lefthook.yml": "pre-commit: {commands: {a: {run: 'true'}}}\n" });
  const tools = box.at(scratch()).write({ fieldwork: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  chmodSync(tools.path("fieldwork"), 0o755);
  const PATH = tools.dir + delimiter + box.env.PATH;
  Object.assign(box.env, { PATH, HUSKY: "1", LEFTHOOK: "1", LEFTHOOK_BIN: LEFTHOOK });
  box.exec(program, args);
  box.commit({ [settings]: `${box.json("hooks", "install").manual.add[0].lines}\n` });
  expect(commit(box.write(RENAMED), "-a")).toEqual(warned);
  box.git("reset", "-q", "HEAD~");
  box.json("hooks", "install", "--block");
  expect(commit(box, "-a")).toEqual(stopped);
});

test("our definitions for pre-commit count as installed, and show their findings", () => {
  const offered = parse(readFileSync(join(PROJECT, ".pre-commit-hooks.yaml"), "utf8"), { merge: true });
  const box = repository().commit(FILES);
  for (const { stages, entry, verbose, always_run } of offered) {
    expect([entry, verbose, always_run]).toEqual([`fieldwork hooks run ${stages}`, true, true]);
    const hook = `.git/hooks/${stages}`;
    chmodSync(box.write({ [hook]: "#!/bin/sh\n# File generated by pre-commit\n" }).path(hook), 0o755);
  }
  expect(box.json("hooks", "install").manual.add).toHaveLength(3);
  box.write({ ".pre-commit-config.yaml": offered.map(({ id }) => `- id: ${id}\n`).join("") });
  expect(box.json("hooks", "install").manual).toBeUndefined();
});
