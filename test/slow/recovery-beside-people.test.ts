// What the person does between a kill and the next command is theirs.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { Repository } from "@fieldwork/git";
import { awaitUnlocked } from "@fieldwork/git/refs/git-locks";
import { gitProcesses } from "@fieldwork/git/refs/git-processes";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BIN, note, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

/** The command has a process group of its own, and the hook kills all of it. */
async function killedAt(box: Sandbox, hook: string, ...args: string[]): Promise<void> {
  box.write({ [`.git/hooks/${hook}`]: '#!/bin/sh\nrm "$0"\nkill -9 0\n' }).exec("chmod", ["+x", `.git/hooks/${hook}`]);
  await box.start(...args).ended;
  expect(box.exists(".git/fieldwork/unfinished")).toBe(true);
}

const hasVerdict = (box: Sandbox): boolean =>
  box.exec("git", ["ls-tree", "-r", "--name-only", "fieldwork/ledger"]).stdout.includes("verdicts/");

test("a killed accept leaves the person's own merge alone, and gets a verdict only if its branch has the run", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n" }).withProposer();
  const run = box.propose("ops", note("Found.", "ops"));
  const branch = `fieldwork/run/${run}`;
  await killedAt(box, "pre-merge-commit", "accept", run);
  box.git("reset", "-q", "--hard");
  box.git("merge", "-q", "--no-ff", "--no-commit", branch);
  const staged = box.git("status", "--porcelain");
  box.json("runs");
  expect([box.exists(".git/MERGE_HEAD"), box.git("status", "--porcelain")]).toEqual([true, staged]);

  box.git("merge", "--abort");
  box.git("switch", "-q", "--detach", branch);
  box.json("runs");
  expect([hasVerdict(box), box.exists(".git/fieldwork/unfinished")]).toEqual([false, false]);

  box.git("switch", "-q", "main");
  await killedAt(box, "post-merge", "accept", run);
  box.git("merge", "--quit");
  box.git("switch", "-q", "-c", "earlier", "HEAD~");
  box.json("runs");
  expect(hasVerdict(box)).toBe(true);
});

test("undoing a killed move trusts no damaged copy, and takes the moved file instead", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n" });
  await killedAt(box, "pre-commit", "mv", "ops/a", "ops/c");
  const [copy] = readdirSync(box.path(".git/fieldwork/unfinished")).filter((name) => name !== "intent.json");
  box.write({ [`.git/fieldwork/unfinished/${copy}`]: "" }).json("runs");
  expect([box.exists(".git/fieldwork/unfinished"), box.exists("fields/ops/c.md")]).toEqual([false, false]);
  expect(box.read("fields/ops/a.md")).toBe("A.\n");
});

describe("a move that is killed between two files", () => {
  /** Both new files are written, and one of the old ones is gone. */
  function halfMoved(): Sandbox {
    const box = workspace({ "fields/n/a.md": "One.\n\nTwo.\n\nThree.\n", "fields/n/b.md": "One.\n\nTwo.\n\nThree.\n" });
    const killer = `let seen = 0;
      require("node:diagnostics_channel").subscribe("fieldwork:step", (step) => {
        if (step === "change.file" && ++seen === 4) process.kill(process.pid, "SIGKILL");
      });`;
    box.write({ ".git/killer.cjs": killer }).exec(process.execPath, ["-r", "./.git/killer.cjs", BIN, "mv", "n", "m"]);
    expect([notes(box, "n"), notes(box, "m")]).toEqual([["b.md"], ["a.md", "b.md"]]);
    return box;
  }
  const notes = (box: Sandbox, field: string): string[] =>
    box.exists(`fields/${field}`) ? readdirSync(box.path(`fields/${field}`)).sort() : [];

  test("is undone with the edits to either copy, even if one was committed", () => {
    const box = halfMoved();
    box.write({ "fields/n/b.md": "1.\n\nTwo.\n\nThree.\n", "fields/m/b.md": "One.\n\nTwo.\n\n3.\n" });
    box.write({ "fields/m/a.md": "Rewritten.\n" }).git("commit", "-qm", "Edit", "fields/n/b.md");
    expect(box.run("runs").stderr).toContain("was undone");
    expect([notes(box, "n"), notes(box, "m")]).toEqual([["a.md", "b.md"], []]);
    expect([box.read("fields/n/a.md"), box.read("fields/n/b.md")]).toEqual(["Rewritten.\n", "1.\n\nTwo.\n\n3.\n"]);
  });

  test("keeps both copies of a note only if their edits clash, and names it", () => {
    const box = halfMoved().write({ "fields/n/b.md": "Mine.\n", "fields/m/b.md": "Also mine.\n" });
    expect(box.run("runs").stderr).toMatch(/Left as you have them.*fields\/m\/b.md/);
    expect([box.read("fields/n/b.md"), box.read("fields/m/b.md")]).toEqual(["Mine.\n", "Also mine.\n"]);
    expect(notes(box, "m")).toEqual(["b.md"]);
  });
});

test("recovery tells of a change that stands and of a run, once", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n" });
  await killedAt(box, "post-commit", "rm", "ops/a");
  expect(box.run("--json", "runs").stderr).toMatch(/"Remove ops\/a" had reached a commit/);
  box.commit({ "fields/ops/b.md": "B.\n" });
  box.invocable("slow", `await apply(${JSON.stringify(note("Found.", "ops"))}); report(1); await sleep(5000);`);
  const { child, ended } = box.start("run", "slow", "--field", "ops");
  await vi.waitFor(() => box.reportOf("slow"), 60_000);
  child.kill("SIGKILL");
  await ended;
  expect(box.run("--json", "runs").stderr).toMatch(/Recovered run \S+, which was interrupted.*fieldwork review/);
  expect(box.run("--json", "runs").stderr).toBe("");
});

test("the lock of an unseen commit in an editor is kept, even just after a kill", async () => {
  const box = workspace();
  const repository = await Repository.find(box.dir);
  const unlock = (patienceMs: number) =>
    awaitUnlocked(repository, [box.path(".git/index.lock")], { diedAfter: Date.now() - 10_000, patienceMs });
  box.write({ ".git/index.lock": "DIRC" }).write({ ".git/COMMIT_EDITMSG": "\n# Please enter the commit message\n" });
  await expect(unlock(400)).rejects.toThrow(/locked/);
  box.write({ ".git/COMMIT_EDITMSG": "Add a note\n" });
  await unlock(60_000);
});

test("a git is seen that knows the checkout by another path", async (context) => {
  const box = workspace();
  const inside = ["-Urm", "sh", "-c", 'mount --bind "$PWD" "$0" && cd "$0" && exec git "$@"', scratch()];
  context.skip(
    box.exec("unshare", [...inside, "status"]).status !== 0 && !process.env.FIELDWORK_REQUIRE_TOOLS,
    "no folder can be mounted",
  );
  const git = spawn("unshare", [...inside, "update-ref", "--stdin"], { cwd: box.dir, env: box.env });
  onTestFinished(() => void git.kill("SIGKILL"));
  git.stdin.write("start\n");
  await vi.waitUntil(() => git.stdout.read(), 60_000);
  const seen = await gitProcesses(await Repository.find(box.dir), undefined);
  expect(seen.map(({ pid }) => pid)).toContain(git.pid);
});
