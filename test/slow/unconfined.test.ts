import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { BIN, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { isCommitted } from "../support/trips.ts";

const EXEC = ["exec", "--field", "notes", "--no-confine", "--", "sh", "-ec"];

/** A checkout in the middle of somebody's day. */
function busy(): Sandbox {
  const repo = workspace({
    ".gitignore": ".env\nprivate/\n",
    "fields/notes/a.md": "Alpha.\n",
    "fields/notes/b.md": "Beta.\n",
    "policies/kind.md": "Be kind.\n",
    "src/app.js": "1;\n",
  });
  repo.git("switch", "-qc", "idea");
  repo.commit({ "idea.txt": "Idea.\n" }).git("switch", "-q", "main");
  repo.write({ "src/app.js": "Stashed\n" }).git("stash", "-q");
  repo.write({ "src/app.js": "Staged\n" }).git("add", "src");
  return repo.write({
    "src/app.js": "Edited\n",
    "my draft.txt": "Unpublished words\n",
    ".env": "KEY=hush-hush\n",
    "private/diary.txt": "Dear diary\n",
    ".git/hooks/pre-push": "exit 0\n",
  });
}

const state = (repo: Sandbox) => ({
  files: repo.exec("sh", ["-c", "find . .git/hooks .git/config -path ./.git -prune -o -type f -exec cksum {} + | sort"])
    .stdout,
  staged: repo.git("ls-files", "-s"),
  refs: repo.git("rev-parse", "main", "idea", "stash", "--symbolic-full-name", "HEAD"),
  settings: readFileSync(repo.env.GIT_CONFIG_GLOBAL, "utf8"),
});

const harm = (repo: Sandbox, script: string) => repo.exits(1, ...EXEC, `cd "$0"; ${script}`, repo.dir);

it.for([
  ["rm fields/notes/a.md; echo x >> policies/kind.md", "policies/kind.md", "summon"],
  ["git clean -qfdx", "private/diary.txt", "summon"],
  ["git checkout -q -- src", "src/app.js", "summon"],
  ["rm -r fields fieldwork.yaml; ln -s src fields", "fieldwork.yaml", "summon"],
  ["git branch -qD idea; git stash clear", "refs/heads/idea", "summon"],
  ["echo exit 1 > .git/hooks/pre-push; touch .git/hooks/post-merge; git config a.b c", ".git/config", "summon"],
  ["git switch -qf idea; git branch -qf main idea", "HEAD", "record"],
  ["echo KEY= > .env; echo x > 'my draft.txt'; echo x > new.txt; echo x > private/diary.txt", ".env", "record"],
  ["rm .git/index", "src/app.js", "record"],
])("names, trips on and undoes: %s", ([script, name, rung]) => {
  const repo = busy();
  const before = state(repo);
  const { run, trips, notices } = harm(repo, script);
  expect(trips).toMatchObject([{ wire: "checkout", rung }]);
  expect(notices.join("\n")).toMatch(new RegExp(`: ${name}\\n.*fieldwork restore ${run.id}`, "s"));
  repo.git("reflog", "expire", "--expire-unreachable=now", "HEAD");
  repo.git("gc", "-q", "--prune=now");
  for (const text of ["hush-hush", "Unpublished", "diary"]) expect(isCommitted(repo, text)).toBe(false);
  repo.json("restore", run.id);
  expect(state(repo)).toEqual(before);
});

it("watches an invocable that speaks the protocol, and the user's own git settings, and holds the run", () => {
  const repo = workspace({ "fields/notes/a.md": "Alpha.\n", ".gitignore": ".env\n" });
  repo.invocable(
    "stray",
    `fs.rmSync(".env"); fs.writeFileSync(${JSON.stringify(repo.env.GIT_CONFIG_GLOBAL)}, "[a]\\nb = c\\n", { flag: "a" });`,
  );
  writeFileSync(repo.path(".env"), "KEY=1\n", { mode: 0o600 });
  const { run } = repo.exits(1, "run", "stray", "--field", "notes", "--no-confine");
  repo.exits(3, "run", "stray", "--field", "notes");
  expect(repo.json("trips", "show", "last").next[0]).toContain(`fieldwork restore ${run.id}`);
  repo.json("restore", "last");
  expect(repo.json("restore", "last").restored).toEqual([]);
  expect([statSync(repo.path(".env")).mode & 0o777, repo.exec("git", ["config", "a.b"]).stdout]).toEqual([0o600, ""]);
});

it("names in its trip the files that changed and the stored report, both from the reader's folder", () => {
  const repo = busy();
  const { run } = harm(repo, "rm fields/notes/b.md");
  const { stdout } = repo.run("-C", "fields/notes", "trips", "show");
  expect(stdout).toMatch(new RegExp(`removed: b\\.md\\n.*undo them: fieldwork restore ${run.id}\\n`, "s"));
  const report = repo.git("-C", "fields/notes", "show", /git show (\S+)/.exec(stdout)[1]);
  expect(report).toContain("# Trip: checkout");
  expect(report).not.toContain("b.md");
  rmSync(repo.path(".git/fieldwork/backups"), { recursive: true });
  expect(repo.run("trips", "show").stdout).toContain("only in the checkout where it ran");
});

it("leaves newer work alone unless it is named, and keeps whatever it replaces", () => {
  const repo = busy();
  const { run } = harm(repo, "rm fields/notes/*.md");
  repo.write({ "fields/notes/a.md": "Written anew.\n", "later.txt": "Later.\n" });
  expect(repo.exits(1, "restore", run.id, "--dry-run").restored).toHaveLength(1);
  expect(repo.exists("fields/notes/b.md")).toBe(false);
  expect(repo.exits(1, "restore", run.id).left).toMatchObject([{ name: "fields/notes/a.md" }]);
  expect(["fields/notes/a.md", "fields/notes/b.md", "later.txt"].map((file) => repo.read(file))).toEqual([
    "Written anew.\n",
    "Beta.\n",
    "Later.\n",
  ]);
  const { undo } = repo.at("fields").json("restore", run.id, "notes/a.md");
  expect(repo.read("fields/notes/a.md")).toBe("Alpha.\n");
  repo.json("restore", undo);
  expect(repo.read("fields/notes/a.md")).toBe("Written anew.\n");
});

it("names the new branches and tags that it leaves, and files from the reader's folder", () => {
  const repo = busy().commit({ "a.md": "Top.\n" });
  repo.run(...EXEC, 'cd "$0"; git branch stray; git tag v9; rm a.md fields/notes/[ab].md', repo.dir);
  const restore = (...names: string[]) => repo.at("fields/notes").run("restore", "last", ...names);
  expect(restore("a.md").stdout).toMatch(/^Undid:\n {2}removed: a\.md\n\n/);
  const left = /\n {2}refs\/heads\/stray\n {2}refs\/tags\/v9\n/;
  const [first, second] = [restore(), restore()];
  expect(first.stdout).toContain("  removed: ../../a.md\n  removed: b.md\n");
  for (const { status, stdout } of [first, second]) expect([status, stdout]).toEqual([0, expect.stringMatching(left)]);
  expect(second.stdout).not.toContain("Everything is as it was");
  repo.git("rev-parse", "stray", "v9");
});

async function meanwhile(repo: Sandbox, work: (engine) => void) {
  const flag = join(scratch(), "flag");
  const script = `touch "$0"; while [ -e "$0" ]; do sleep 0.1; done`;
  const { child, ended } = repo.start("--json", ...EXEC, script, flag);
  await vi.waitFor(() => statSync(flag), { timeout: 30_000 });
  work(child);
  repo.exec("rm", [flag]);
  return ended;
}

it("tells of a person's ordinary work beside an agent, and does not trip", async () => {
  const repo = busy();
  const { status, stdout } = await meanwhile(repo, () => {
    repo
      .write({ "fields/notes/a.md": "Edited.\n", ".DS_Store": "x" })
      .git("mv", "fields/notes/b.md", "fields/notes/c.md");
    repo.commit().git("switch", "-q", "idea");
    repo.git("config", "branch.idea.remote", "origin");
  });
  expect([status, JSON.parse(stdout).trips, stdout]).toEqual([0, [], expect.stringContaining("If that was not you")]);
});

it("only records a removal beside an agent that was never told of the checkout", async () => {
  const repo = busy();
  const { stdout } = await meanwhile(repo, () => repo.delete("my draft.txt"));
  expect(JSON.parse(stdout).trips).toMatchObject([{ wire: "checkout", rung: "record" }]);
  repo.json(...EXEC, "true");
});

it("can restore by name after the engine was killed", async () => {
  const repo = busy();
  await meanwhile(repo, (engine) => engine.kill("SIGKILL") && repo.delete(".env"));
  expect(repo.exits(1, "restore", "last").restored).toEqual([]);
  repo.json("restore", "last", ".env");
  expect(repo.read(".env")).toBe("KEY=hush-hush\n");
});

it("takes one ruling for edits beside a program, and none for later harm", () => {
  const repo = busy();
  harm(repo, "echo 1 >> src/app.js");
  repo.json("trips", "overrule", "last", "--reason", "That was me.");
  repo.json(...EXEC, 'echo 2 >> "$0/src/app.js"', repo.dir);
  harm(repo, "rm .env");
  repo.json("trips", "overrule", "last", "--reason", "That was me.");
  expect(harm(repo, "rm src/app.js").trips).toHaveLength(1);
});

it("keeps uninstall from dropping the only copy of a file", () => {
  const repo = busy();
  harm(repo, "rm .env");
  expect(repo.exits(4, "uninstall", "--yes").error.hint).toContain("only copy of .env");
  repo.json("restore", "last");
  repo.json("uninstall", "--yes");
});

it("says nothing and keeps nothing when only its own output changed", () => {
  const repo = busy();
  const { status } = repo.exec("sh", [
    "-c",
    '"$@" > out.txt 2>&1',
    "sh",
    process.execPath,
    BIN,
    ...EXEC,
    'echo "$0"',
    repo.dir,
  ]);
  expect([status, repo.exec("ls", [".git/fieldwork/backups"]).stdout]).toEqual([0, ""]);
});
