import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { $, path, tmpdir } from "zx";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const BIN = process.env.FIELDWORK_BIN ?? path.join(PROJECT, "packages/cli/dist/fieldwork.cjs");

/** npm runs scripts in the package's folder, and tells them where it was started. */
export const typedPath = (typed: string): string => path.resolve(process.env.INIT_CWD ?? ".", typed);

/** A new git repository that needs none of the user's settings. The caller removes it. */
export async function scratchRepository(cwd: string = tmpdir()): Promise<string> {
  await $({ cwd })`git init -q -b main`;
  await standAlone(cwd);
  return cwd;
}

/** Lets a repository commit whatever the user's settings are. */
export async function standAlone(cwd: string): Promise<void> {
  const settings = {
    "user.name": "Example",
    "user.email": "example@fieldwork.invalid",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
    "gc.auto": "0",
  };
  for (const setting of Object.entries(settings)) await $({ cwd })`git config ${setting}`;
}

/** Runs a program with no shell in between, which would add to its time. */
export function output(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY, stdio: "pipe" });
}
