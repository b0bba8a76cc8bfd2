import { spawn } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { GitKilled } from "@fieldwork/store/git/git";
import { awaitUnlocked } from "@fieldwork/store/git/git-locks";
import { Repository } from "@fieldwork/store/git/repository";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "./support/mcp.ts";
import { type Sandbox, workspace } from "./support/sandbox.ts";

function hook(box: Sandbox, name: string, script: string): void {
  box.write({ [`.git/hooks/${name}`]: `#!/bin/sh\nrm "$0"\n${script}\n` });
  chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

function age(box: Sandbox, file: string, seconds: number): string {
  const then = Date.now() / 1000 - seconds;
  utimesSync(box.path(file), then, then);
  return box.path(file);
}

test("a git that is killed has not said no", async () => {
  const { git } = await Repository.find(workspace().dir);
  await expect(git.attempt(["-c", "alias.die=!kill -9 $PPID", "die"])).rejects.toThrow(GitKilled);
});

test("undoing a killed move keeps what the person has edited since", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n", "fields/ops/b.md": "---\nrelates: [ops/a]\n---\nB.\n" });
  // The command has a process group of its own, and this kills all of it.
  hook(box, "pre-commit", "kill -9 0");
  await box.start("mv", "ops/a", "ops/c").ended;
  expect([box.exists("fields/ops/a.md"), box.exists(".git/index.lock")]).toEqual([false, true]);
  box.write({ "fields/ops/c.md": "A, and more.\n" });
  box.json("add", "ops", "Next.", "--name", "next");
  expect(box.git("status", "--porcelain")).toBe("AM fields/ops/c.md");
  expect(box.read("fields/ops/c.md")).toBe("A, and more.\n");
});

test("a lock is removed only if no git can be holding it", async () => {
  const box = workspace();
  const repository = await Repository.find(box.dir);
  const unlock = (file: string, patienceMs = 100) => awaitUnlocked(repository, [file], { patienceMs });

  // Its holder may be out of sight, in another container.
  await expect(unlock(age(box.write({ ".git/index.lock": "" }), ".git/index.lock", 60))).rejects.toThrow(/locked/);
  await expect(unlock(age(box.write({ ".git/index.lock": "DIRC" }), ".git/index.lock", 1e6))).rejects.toThrow(/locked/);

  const holder = spawn("git", ["update-ref", "--stdin"], { cwd: box.dir, env: box.env });
  onTestFinished(() => void holder.kill("SIGKILL"));
  holder.stdin.write("start\ncreate refs/heads/held HEAD\nprepare\n");
  const name = box.exists(".git/reftable") ? ".git/reftable/tables.list.lock" : ".git/refs/heads/held.lock";
  await vi.waitUntil(() => box.exists(name) && box.read(name) !== "", 60_000);
  await expect(unlock(age(box, name, 1e6))).rejects.toThrow(/locked/);
  holder.kill("SIGKILL");
  await unlock(box.path(name), 60_000);
  expect(box.exists(name)).toBe(false);
});

test.each([
  ["is not UTF-8", 0xff],
  ["is not JSON", 0x22],
])("an index with a row that %s is built anew for the first question", async (_, byte) => {
  const box = workspace({ "fields/ops/a.md": "Quarantine first.\n" });
  const damage = (): void => {
    for (const name of readdirSync(box.path(".git/fieldwork")).filter((each) => /sqlite(-wal)?$/.test(each))) {
      const bytes = readFileSync(box.path(`.git/fieldwork/${name}`));
      for (let at = bytes.indexOf("Quarantine"); at >= 0; at = bytes.indexOf("Quarantine")) bytes[at] = byte;
      box.write({ [`.git/fieldwork/${name}`]: bytes });
    }
  };
  box.ids("ops");
  const { call } = byte === 0x22 ? await connect(box) : {};
  damage();
  const answer = call ? await call("search", { query: "first" }) : box.json("show", "ops/a");
  expect(JSON.stringify(answer)).toContain("Quarantine first.");
});
