import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { gitsAnywhere } from "./git-processes.ts";

async function started(program: string, ...args: string[]): Promise<number | undefined> {
  const child = spawn(program, args);
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  return child.pid;
}

test("without /proc, a git counts, and a program that only names one does not", async () => {
  const git = await started("git", "hash-object", "--stdin");
  const other = await started(process.execPath, "-e", "process.stdin.resume()", "/home/ann/git", "commit");
  const listed = await gitsAnywhere();
  expect(listed).toContainEqual({ pid: git, args: process.platform === "win32" ? [] : ["hash-object", "--stdin"] });
  expect(listed.map(({ pid }) => pid)).not.toContain(other);
});

test.skipIf(process.platform === "win32")("where nothing lists processes, some git may be at work", async () => {
  vi.stubEnv("PATH", import.meta.dirname);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await gitsAnywhere()).toEqual([{ pid: 0, args: ["commit"] }]);
});
