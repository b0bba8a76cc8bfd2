import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { CONFIG_FILE, FieldworkError, type Problem } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { checkChange } from "../check/check.ts";
import { problemsWithoutStore } from "../check/without-store.ts";
import type { CommitRange, Inspection } from "../guards.ts";
import { isAmong, type LeftBehind, leftBehind } from "./left-behind.ts";
import { requireNothingPrivate } from "./private-push.ts";
import { readPushes } from "./pushes.ts";

/** A problem's file is given from the top of the repository. In a push, it says which ref has it. */
export interface HookResult extends Inspection {
  problems: (Problem & { ref?: string })[];
  drift?: LeftBehind;
}

type WireResults = Omit<Inspection, "problems">;

const CONFIGS = ["--", `:(glob)**/${CONFIG_FILE}`];
const prefixOf = (config: string): string => config.slice(0, -CONFIG_FILE.length);

/** Checks what is about to be committed, in every workspace that the commit holds, and what it leaves behind. */
export async function checkCommit(cwd: string): Promise<HookResult> {
  const repository = await repositoryAt(cwd);
  if (!repository) return { problems: [], trips: [] };
  const { GIT_INDEX_FILE } = process.env;
  const env = GIT_INDEX_FILE ? { GIT_INDEX_FILE } : undefined;
  // A workspace that the commit removes takes its constitution along, so those of `HEAD` count too.
  const withHead = (await repository.commitOf("HEAD")) ? ["--with-tree=HEAD"] : [];
  const configs = await repository.git.fields(["ls-files", "-z", ...withHead, ...CONFIGS], { env });
  const fromWires: WireResults = { trips: [] };
  // `drift` reads the whole repository once, with the settings of the only workspace or else with those at the top.
  const only = new Set(configs).size === 1 ? configs[0] : undefined;
  const [problems, drift] = await Promise.all([
    problemsIn(repository, configs, "staged", fromWires),
    leftBehind(repository.within(only ? prefixOf(only) : "")),
  ]);
  return { problems: problems.filter((problem) => !isAmong(drift.findings, problem)), ...fromWires, drift };
}

/** Checks each pushed ref, whichever branch is checked out. The ledger holds no workspace, so it passes. */
export async function checkPush(cwd: string, input: string): Promise<HookResult> {
  const repository = await repositoryAt(cwd);
  const problems: HookResult["problems"] = [];
  const fromWires: WireResults = { trips: [] };
  if (!repository) return { problems, ...fromWires };
  await requireNothingPrivate(repository, input);
  const [pushes, nothing] = await Promise.all([readPushes(repository, input), repository.emptyTree()]);
  const key = ({ code, file, message }: Problem): string => `${code}\0${file}\0${message}`;
  for (const { ref, commit, bases } of pushes) {
    const configsAt = (tip: string): Promise<string[]> =>
      repository.git.fields(["diff-tree", "-r", "-z", "--name-only", nothing, tip, ...CONFIGS]);
    const configs = (await Promise.all([commit, ...bases.slice(0, 1)].map(configsAt))).flat();
    let fresh = await problemsIn(repository, configs, { from: bases[0], to: commit }, fromWires);
    for (const from of bases.slice(1)) {
      if (fresh.length === 0) break;
      const alsoNew = new Set((await problemsIn(repository, configs, { from, to: commit }, fromWires)).map(key));
      fresh = fresh.filter((problem) => alsoNew.has(key(problem)));
    }
    problems.push(...fresh.map((problem) => ({ ...problem, ref })));
  }
  return { problems, ...fromWires };
}

/** A global hook also runs where no workspace can be: in a bare mirror, or under `git --git-dir`. */
async function repositoryAt(cwd: string): Promise<Repository | undefined> {
  try {
    return await Repository.find(cwd);
  } catch (error) {
    if (process.env.GIT_DIR && error instanceof FieldworkError && error.code === "USAGE") return undefined;
    throw error;
  }
}

/** Adds what the wires have to say to `fromWires`. */
async function problemsIn(
  repository: Repository,
  configs: readonly string[],
  change: CommitRange,
  fromWires: WireResults,
): Promise<Problem[]> {
  const found: Problem[] = [];
  for (const config of new Set(configs)) {
    const prefix = prefixOf(config);
    const { top } = repository;
    const { problems, trips, notices }: Inspection = existsSync(join(top, config))
      ? await checkChange(join(top, prefix), change)
      : { problems: await problemsWithoutStore(repository.within(prefix), change), trips: [] };
    fromWires.trips.push(...trips.filter(({ id }) => !fromWires.trips.some((known) => known.id === id)));
    if (notices) fromWires.notices = [...new Set([...(fromWires.notices ?? []), ...notices])];
    found.push(...problems.map(({ about: _, ...problem }) => ({ ...problem, file: posix.join(prefix, problem.file) })));
  }
  return found;
}
