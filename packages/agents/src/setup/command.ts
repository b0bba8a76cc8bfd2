import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import spawn from "cross-spawn";
import which from "which";

const PATIENCE_MS = 10_000;

function versionOf(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawn.sync(program, [...args, "--version"], { encoding: "utf8", timeout: PATIENCE_MS });
  return status === 0 ? stdout.trim().split("\n").at(-1) : undefined;
}

/** A package runner's copy is on PATH only for now, and Windows also looks in the current folder. */
const isLasting = (file: string): boolean =>
  !/node_modules[\\/]\.bin[\\/]/.test(file) && dirname(resolve(file)) !== process.cwd();

/**
 * How an agent is to start Fieldwork: by its name, which works for the whole team, if that starts this version.
 * Version managers, pnpm and Windows put a shim on PATH, and only running it shows what it stands for.
 */
export function commandOf({ node, program }: Launcher): string[] {
  const own = realpathSync(program);
  const found = which.sync("fieldwork", { all: true, nothrow: true })?.find(isLasting);
  const isThis = found && (realpathSync(found) === own || versionOf(found) === (versionOf(node, own) ?? null));
  return isThis ? ["fieldwork"] : [node, own];
}
