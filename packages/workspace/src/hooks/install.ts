import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Repository, withLock } from "@fieldwork/git";
import { setOwnSetting } from "../settings.ts";
import { blocksByOwnChoice } from "./left-behind.ts";
import { callsFieldwork, hooksFolder, managerOf, textAt } from "./managers.ts";
import { HOOKS, type Hook, hookScript, KEPT_FOLDER, type Launcher, readScript } from "./script.ts";
import { type HookStatus, stateOf } from "./status.ts";

export interface Installed {
  /** The project has husky, which is not set up in this clone yet, and will then run none of our hooks. */
  awaits_husky?: true;
  /** `kept` is the earlier hook, which runs before ours. */
  hooks: (HookStatus & { kept?: string })[];
  /** Set when the hooks belong to another tool, and the person must add the lines. */
  manual?: { manager: string; add: { hook: Hook; file: string; lines: string }[]; afterwards?: string };
  /** Files that were in the way and no longer run. Nobody's hook is ever deleted. */
  set_aside: string[];
  /** Whether what a commit leaves behind stops it. Without a choice of the person's, `fieldwork.yaml` says. */
  blocks?: boolean;
}

export interface Uninstalled {
  removed: Hook[];
  restored: Hook[];
  /** The person's own files that still run our check. */
  still_called_by: string[];
  set_aside: string[];
}

/** A dangling symlink is somebody's hook too. */
const isThere = (file: string): boolean => lstatSync(file, { throwIfNoEntry: false }) !== undefined;
const keptFolder = (folder: string): string => join(dirname(folder), KEPT_FOLDER);

/** Worktrees share their hooks, and two installs at once could each take the other's script for the person's. */
async function withHooks<T>(cwd: string, work: (repository: Repository, folder: string) => T | Promise<T>): Promise<T> {
  const repository = await Repository.find(cwd);
  const folder = await hooksFolder(repository);
  return withLock(join(repository.sharedDir, "hooks.owner"), async () => work(repository, folder));
}

/** One set of hooks serves every workspace and worktree of the repository. */
export function installHooks(cwd: string, launcher: Launcher, block?: boolean): Promise<Installed> {
  return withHooks(cwd, async (repository, folder) => {
    if (block !== undefined) await setOwnSetting(repository, "driftBlock", String(block));
    const blocks = blocksByOwnChoice(repository);
    const manager = managerOf(repository, folder);
    const state = (hook: Hook): Omit<HookStatus, "hook"> => stateOf(repository, folder, manager, hook);
    const set_aside = HOOKS.flatMap((hook) => {
      const isOurs = readScript(join(folder, hook)) !== undefined;
      return isOurs || (!manager && state(hook).state === "missing") ? install(folder, hook, launcher) : [];
    });
    const hooks = HOOKS.map((hook) => {
      const kept = join(keptFolder(folder), hook);
      const runsKept = isThere(kept) && readScript(join(folder, hook));
      return { hook, ...state(hook), ...(runsKept && { kept }) };
    });
    const open = hooks.filter((each) => each.state === "managed");
    const husky = join(repository.top, ".husky");
    if (!manager && isThere(husky) && !callsFieldwork(textAt(join(husky, "pre-commit")), "pre-commit"))
      return { hooks, set_aside, blocks, awaits_husky: true };
    if (!manager || open.length === 0) return { hooks, set_aside, blocks };
    const add = open
      .map(({ hook }) => ({ hook, file: manager.fileOf(hook), lines: manager.linesOf(hook) }))
      .filter(({ hook, file }) => !callsFieldwork(textAt(resolve(repository.top, file)), hook));
    return { hooks, manual: { manager: manager.name, add, afterwards: manager.afterwards }, set_aside, blocks };
  });
}

function install(folder: string, hook: Hook, launcher: Launcher): string[] {
  const [file, kept, draft] = [join(folder, hook), join(keptFolder(folder), hook), join(folder, ".fieldwork.tmp")];
  const ours = readScript(file);
  const aside = ours?.edited ? [setAside(file, file)] : [];
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, hookScript(hook, launcher));
  chmodSync(draft, 0o755);
  if (!ours && isThere(file)) {
    // Whatever overwrote our hook meant to replace the one that ours was running, too.
    if (isThere(kept)) aside.push(setAside(kept, file));
    mkdirSync(dirname(kept), { recursive: true });
    renameSync(file, kept);
  }
  renameSync(draft, file);
  return aside;
}

/** `core.hooksPath` may have been set since the install. */
const foldersOf = ({ commonDir }: Repository, active: string): string[] => [
  ...new Set([active, join(commonDir, "hooks")]),
];

/** The hooks that `uninstallHooks` would remove. */
export async function ownHooks(repository: Repository): Promise<Hook[]> {
  const folders = foldersOf(repository, await hooksFolder(repository));
  return HOOKS.filter((hook) => folders.some((folder) => readScript(join(folder, hook))));
}

export function uninstallHooks(cwd: string): Promise<Uninstalled> {
  return withHooks(cwd, (repository, active) => {
    const result: Uninstalled = { removed: [], restored: [], still_called_by: [], set_aside: [] };
    for (const folder of foldersOf(repository, active)) uninstall(folder, result);
    const manager = managerOf(repository, active);
    const callers = HOOKS.flatMap((hook) => {
      const file = manager?.fileOf(hook) ?? join(active, hook);
      return callsFieldwork(textAt(resolve(repository.top, file)), hook) ? file : [];
    });
    return { ...result, still_called_by: [...new Set(callers)] };
  });
}

function uninstall(folder: string, { removed, restored, set_aside }: Uninstalled): void {
  const kept = keptFolder(folder);
  for (const hook of HOOKS) {
    const file = join(folder, hook);
    const ours = readScript(file);
    if (!ours) continue;
    if (ours.edited) set_aside.push(setAside(file, file));
    else rmSync(file);
    removed.push(hook);
  }
  if (!isThere(kept) || !isThere(folder)) return;
  for (const entry of readdirSync(kept, { withFileTypes: true })) {
    const [from, to] = [join(kept, entry.name), join(folder, entry.name)];
    const hook = HOOKS.find((name) => name === entry.name);
    // These are the links that show an earlier hook its old neighbours.
    if (!hook && entry.isSymbolicLink()) rmSync(from);
    else if (isThere(to)) set_aside.push(setAside(from, to));
    else {
      renameSync(from, to);
      if (hook) restored.push(hook);
    }
  }
  rmdirSync(kept);
}

function setAside(file: string, beside: string): string {
  let copy = 1;
  while (isThere(`${beside}.replaced-${copy}`)) copy++;
  renameSync(file, `${beside}.replaced-${copy}`);
  return `${beside}.replaced-${copy}`;
}
