import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { plural } from "@fieldwork/core";
import { digestPatches } from "@fieldwork/drift/history/digest";
import { type HistoryStep, RECENT_STEPS } from "@fieldwork/drift/history/step";
import { GENERATED_FILES, TEST_FILES, TEST_FOLDERS, VENDOR_FOLDERS } from "@fieldwork/drift/tree/roles";
import type { Git, Repository } from "@fieldwork/git";
import { missingObjects, OFFLINE } from "@fieldwork/git/history/partial-clone";
import pLimit from "p-limit";
import { cachedSteps, cacheSteps } from "./cache.ts";
import { type Diff, readDiffs } from "./patches.ts";
import { stagedEnv } from "./read-files.ts";

const BATCH = 1000;
/** Git's plumbing commands obey no setting of the user's, and run no diff driver. */
const PATCH = ["--raw", "-p", "-U0", "-M", "-l2000", "--ignore-submodules"];
/** Even a diff of two commits reads the index, and would ask a file monitor. */
const SETTINGS = ["-c", "core.bigFileThreshold=1m", "-c", "core.fsmonitor=false"];
/** The files that make up most of a history's size. Tests are evidence only of a recent rename, and the others of nothing. */
const BULK = [
  ...[...VENDOR_FOLDERS, ...TEST_FOLDERS].map((folder) => `**/${folder}/**`),
  ...GENERATED_FILES,
  ...TEST_FILES,
];

export type OnProgress = (done: number, total: number) => void;

interface Commit {
  id: string;
  parent: string;
  isRecent: boolean;
}

const NO_DIFF: Diff = { moved: [], deleted: [], blobs: [], files: [] };

const stepOf = ({ commit, moved, deleted, files }: Diff, isRecent: boolean): HistoryStep => ({
  commit,
  moved,
  deleted,
  ...digestPatches(files, isRecent),
});

/** The step that `git diff-index` shows with these arguments. */
export async function stepOfDiff(
  git: Git,
  inert: string[],
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<HistoryStep> {
  let found = NO_DIFF;
  await readDiffs(git, [...inert, ...SETTINGS, "diff-index", ...PATCH, ...args, "--"], { env }, (diff) => {
    found = diff;
  });
  return stepOf(found, true);
}

/** What is staged, or else all that is not committed. */
export const uncommittedStep = (
  { git }: Repository,
  base: string,
  inert: string[],
  staged: boolean,
): Promise<HistoryStep> =>
  staged ? stepOfDiff(git, inert, ["--cached", base], stagedEnv()) : stepOfDiff(git, inert, [base], OFFLINE);

/** Gives git options under which it does not compare the bulk. Pathspecs would do that too, at six times the cost. */
async function withoutBulk<T>(work: (options: string[]) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "fieldwork-"));
  try {
    writeFileSync(join(folder, "attributes"), BULK.map((glob) => `${glob} -diff\n`).join(""));
    return await work(["-c", `core.attributesFile=${join(folder, "attributes")}`]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Reads commits that are all recent or all not. */
async function readBatch(
  { git }: Repository,
  batch: Commit[],
  format: string[],
  take: (diff: Diff) => void,
): Promise<void> {
  const input = batch.map(({ id, parent }) => `${id} ${parent}\n`).join("");
  const read = (options: string[]): Promise<void> =>
    readDiffs(
      git,
      [...options, ...SETTINGS, "diff-tree", "--stdin", "--always", "-r", ...format],
      { input, env: OFFLINE },
      take,
    );
  return batch[0]?.isRecent ? read([]) : withoutBulk(read);
}

/**
 * The commits along the first parents from `tip`, the oldest first, so that a merged branch is one step. A commit with
 * no parent took nothing away, and is left out. Those since a `base` are one change: all recent, and never cached.
 */
export async function committedSteps(
  repository: Repository,
  tip: string,
  base: string | undefined,
  onProgress?: OnProgress,
): Promise<{ steps: HistoryStep[]; unread: string[] }> {
  const range = [tip, ...(base ? [`^${base}`] : []), "--"];
  // Along first parents a merged branch is one step, so a finding's `since` names the merge.
  const listing = repository.git.run(["rev-list", "--first-parent", "--parents", ...range], { env: OFFLINE });
  const known = base ? new Map<string | undefined, HistoryStep>() : cachedSteps(repository);
  const commits = [...(await listing).matchAll(/^(\w+) (\w+)/gm)].map(([, id = "", parent = ""], age) => ({
    id,
    parent,
    isRecent: Boolean(base) || age < RECENT_STEPS,
  }));
  const fresh = commits.filter(({ id, isRecent }) => !(isRecent ? known.get(id)?.minorEdits : known.has(id)));
  const batches = [true, false].flatMap((isRecent) => {
    const some = fresh.filter((commit) => commit.isRecent === isRecent);
    return Array.from({ length: Math.ceil(some.length / BATCH) }, (_, at) => some.slice(at * BATCH, (at + 1) * BATCH));
  });
  const whole = new Set<string | undefined>();
  let missing: Promise<Set<string>> | undefined;

  await pLimit(Math.min(availableParallelism(), 4)).map(batches, async (batch) => {
    const readWhole = (some: Commit[]): Promise<void> =>
      readBatch(repository, some, PATCH, (diff) => {
        known.set(diff.commit, stepOf(diff, batch[0]?.isRecent === true));
        if (!diff.commit) return;
        whole.add(diff.commit);
        onProgress?.(whole.size, fresh.length);
      });
    await readWhole(batch).catch(async (cause) => {
      missing ??= missingObjects(repository, [tip, "--"]);
      const lacking = await missing;
      if (lacking.size === 0) throw cause;
      // Without contents, git can still tell deletions and exact moves. Without trees it fails, and can tell nothing.
      const readable = new Set<string | undefined>();
      await readBatch(repository, batch, ["--raw", "-M100%"], (diff) => {
        if (!whole.has(diff.commit)) known.set(diff.commit, stepOf(diff, false));
        if (!diff.blobs.some((blob) => lacking.has(blob))) readable.add(diff.commit);
      }).catch(() => undefined);
      await readWhole(batch.filter(({ id }) => readable.has(id) && !whole.has(id)));
    });
    if (!base)
      cacheSteps(
        repository,
        batch.flatMap(({ id }) => (whole.has(id) && known.get(id)) || []),
      );
  });
  const unread = fresh.length - whole.size;
  return {
    steps: commits.reverse().flatMap(({ id }) => known.get(id) ?? []),
    unread:
      unread > 0 ? [`The changes of ${plural(unread, "commit")} are not all in this clone, and were not fetched.`] : [],
  };
}
