// What the person does between a kill and the next command is theirs.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { awaitUnlocked } from "@fieldwork/store/git/git-locks";
import { gitProcesses } from "@fieldwork/store/git/processes";
import { Repository } from "@fieldwork/store/git/repository";
import { expect, onTestFinished, test, vi } from "vitest";
import { note, type Sandbox, scratch, workspace } from "./support/sandbox.ts";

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

test("undoing a killed move trusts no damaged copy, and then removes nothing", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n" });
  await killedAt(box, "pre-commit", "mv", "ops/a", "ops/c");
  const [copy] = readdirSync(box.path(".git/fieldwork/unfinished")).filter((name) => name !== "intent.json");
  box.write({ [`.git/fieldwork/unfinished/${copy}`]: "" }).json("runs");
  expect([box.exists(".git/fieldwork/unfinished"), box.exists("fields/ops/a.md")]).toEqual([false, false]);
  expect(box.read("fields/ops/c.md")).toBe("A.\n");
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
