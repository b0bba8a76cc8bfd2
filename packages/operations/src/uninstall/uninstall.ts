import { existsSync, rmSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { setup } from "@fieldwork/agents/setup/setup";
import { CONFIG_FILE, FieldworkError } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { pruneAbove } from "@fieldwork/git/checkout/files";
import { deletionsOf, moveRefs } from "@fieldwork/git/refs/refs";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { guardFolder } from "@fieldwork/policy/rulebook/guard-files";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";
import { type RunSummary, runs } from "@fieldwork/review/runs";
import { WORKERS } from "@fieldwork/runtime/process/confine";
import { cloneIdFile } from "@fieldwork/safety/trips/ledger";
import { ownHooks, type Uninstalled, uninstallHooks } from "@fieldwork/workspace/hooks/install";
import type { Hook, Launcher } from "@fieldwork/workspace/hooks/script";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { type Unmerged, unmergedWork } from "./unmerged.ts";
import { areWorkersDone } from "./workers.ts";

/** What Fieldwork has put in a clone, in all its worktrees and workspaces. Paths start at the top of this checkout. */
export interface Traces {
  hooks: Hook[];
  /** The coding agents' files that have a part of ours. */
  agent_files: string[];
  refs: string[];
  /** The keys in this clone's git configuration. */
  settings: string[];
  /** Our folders and files in the git directory, and the clones of workers that are done. */
  folders: string[];
  /** The folders of workers that still run, or that may hold the only copy of some work. */
  staying: string[];
  unmerged: Unmerged[];
}

/** A person's own branch may be called `fieldwork/idea`, so ours are named. */
const OUR_REFS = [
  "refs/fieldwork",
  ...["run", "dispatch", "queue", "ledger"].map((kind) => `refs/heads/fieldwork/${kind}`),
];

/** The top of each worktree, and each workspace in it. */
async function placesOf(repository: Repository): Promise<Repository[]> {
  const places: Repository[] = [];
  for (const top of await repository.checkouts()) {
    // A worktree may have been deleted by hand, and a bare repository has none of its own.
    if (!existsSync(join(top, ".git"))) continue;
    const checkout = await Repository.find(top);
    const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", `:(glob)**/${CONFIG_FILE}`];
    const configs = (await checkout.git.fields(listing)).filter((file) => existsSync(join(top, file)));
    for (const prefix of new Set(["", ...configs.map((file) => file.slice(0, -CONFIG_FILE.length))]))
      places.push(checkout.within(prefix));
  }
  return places;
}

async function survey(cwd: string, launcher: Launcher) {
  const repository = await Repository.find(cwd);
  requireNoDispatch(repository);
  const places = await placesOf(repository);
  const known: RunSummary[] = [];
  const folders = [
    ...new Set([
      repository.sharedDir,
      guardFolder(repository),
      cloneIdFile(repository),
      ...places.map(({ localDir }) => localDir),
    ]),
  ];
  const wasUsed = folders.some(existsSync) || (await repository.refs(...OUR_REFS)).size > 0;
  // Opening a workspace also finishes what a dead command left, which may add refs.
  for (const { top, root } of places)
    if (wasUsed && top === repository.top) known.push(...(await inWorkspace(root, runs)).runs);
  const refs = await repository.refs(...OUR_REFS);
  const agentFiles = places.flatMap((place) =>
    AGENT_NAMES.flatMap((agent) => setup(place, agent, launcher, "preview removal").parts)
      .filter(({ differs }) => differs)
      .map(({ file }) => relative(repository.top, join(place.top, file)).replaceAll(sep, "/")),
  );
  const keys = await repository.git.attempt([
    "config",
    "--local",
    "--name-only",
    "--get-regexp",
    "^fieldwork\\.[^.]*$",
  ]);
  const workers = places.map(({ root }) => join(root, WORKERS)).filter(existsSync);
  const areDone = await Promise.all(workers.map(areWorkersDone));
  const spent = workers.filter((_, at) => areDone[at]);
  const fromTop = (folder: string): string => relative(repository.top, folder);
  const traces: Traces = {
    hooks: await ownHooks(repository),
    agent_files: [...new Set(agentFiles)],
    refs: [...refs.keys()],
    settings: [...new Set(keys.stdout.split("\n").filter(Boolean))],
    folders: [...folders.filter(existsSync), ...spent].map(fromTop),
    staying: workers.filter((_, at) => !areDone[at]).map(fromTop),
    unmerged: await unmergedWork(repository, refs, known),
  };
  return { repository, places, refs, folders, spent, traces };
}

export const findTraces = async (cwd: string, launcher: Launcher): Promise<Traces> =>
  (await survey(cwd, launcher)).traces;

export function requireNothingUnmerged({ unmerged }: Traces): void {
  if (unmerged.length === 0) return;
  throw new FieldworkError("CONFLICT", "Nothing was removed, because work would be lost.", {
    hint: unmerged.map(({ what, hint }) => `${what} ${hint}`).join("\n"),
    details: { unmerged },
  });
}

/** Takes Fieldwork out of this clone. No note, policy or `fieldwork.yaml` changes, and no remote. */
export async function uninstall(cwd: string, launcher: Launcher): Promise<Traces & Omit<Uninstalled, "removed">> {
  const { repository, places, refs, folders, spent, traces } = await survey(cwd, launcher);
  requireNothingUnmerged(traces);
  // First, since it fails as a whole if a run has moved a ref meanwhile.
  await moveRefs(repository, deletionsOf(refs));
  for (const place of places) for (const agent of AGENT_NAMES) setup(place, agent, launcher, "remove");
  const { removed: _, ...hooks } = await uninstallHooks(cwd);
  if (traces.settings.length > 0) await repository.git.run(["config", "--local", "--remove-section", "fieldwork"]);
  for (const folder of [...folders, ...spent]) rmSync(folder, { recursive: true, force: true });
  for (const folder of spent) pruneAbove(folder, repository.top);
  return { ...traces, ...hooks };
}
