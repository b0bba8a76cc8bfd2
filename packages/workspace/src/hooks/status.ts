import { accessSync, constants, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Repository } from "@fieldwork/git";
import { callsFieldwork, type HookManager, hooksFolder, managerOf, textAt } from "./managers.ts";
import { HOOKS, type Hook, readScript } from "./script.ts";

export interface HookStatus {
  hook: string;
  /** `managed`: another tool owns the hook and does not run our check yet. `stale`: installing again mends it. */
  state: "installed" | "missing" | "stale" | "managed";
  detail?: string;
}

/** Whether git would run our check at each hook. It changes nothing. */
export async function hookStatus(repository: Repository): Promise<HookStatus[]> {
  const folder = await hooksFolder(repository);
  const manager = managerOf(repository, folder);
  return HOOKS.map((hook) => ({ hook, ...stateOf(repository, folder, manager, hook) }));
}

export function stateOf(
  { top }: Repository,
  folder: string,
  manager: HookManager | undefined,
  hook: Hook,
): Omit<HookStatus, "hook"> {
  const file = join(folder, hook);
  const text = textAt(file);
  const ours = readScript(file);
  if (ours) {
    const lost = [ours.program, ours.node].find((path) => !existsSync(path));
    if (lost !== undefined) return { state: "stale", detail: `it starts ${lost}, which is gone` };
    if (!isExecutable(file)) return { state: "stale", detail: "it is not executable" };
    return ours.edited ? { state: "stale", detail: "it has been edited" } : { state: "installed" };
  }
  if (!manager) {
    return callsFieldwork(text, hook) && isExecutable(file)
      ? { state: "installed", detail: "your own hook runs the check" }
      : { state: "missing" };
  }
  const settings = manager.fileOf(hook);
  if (!callsFieldwork(textAt(resolve(top, settings)), hook))
    return { state: "managed", detail: `it belongs to ${manager.name}, and ${settings} does not run the check` };
  return isExecutable(file)
    ? { state: "installed", detail: `through ${settings}` }
    : { state: "managed", detail: `${settings} has the check, but git has no ${hook} hook that it can run` };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
