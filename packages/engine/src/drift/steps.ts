import { availableParallelism } from "node:os";
import { plural } from "@fieldwork/core/plural";
import { digest } from "@fieldwork/drift/history/digest";
import { RECENT_STEPS, type Step } from "@fieldwork/drift/history/step";
import { MADE_FILES, TEST_FILES, TEST_FOLDERS, VENDOR_FOLDERS } from "@fieldwork/drift/tree/roles";
import type { Repository } from "@fieldwork/store/git/repository";
import pLimit from "p-limit";
import { keepSteps, keptSteps } from "./cache.ts";
import { stagedEnv } from "./files.ts";
import { missingObjects, OFFLINE } from "./offline.ts";
import { readPatches } from "./patches.ts";

const BATCH = 1000;
/** Git's plumbing commands obey no setting of the user's, and run no diff driver. */
const RENAMES = ["-M", "-l2000", "--ignore-submodules"];
const PATCH = ["-p", "-U0", ...RENAMES];
const SMALL_FILES = ["-c", "core.bigFileThreshold=1m"];
const without = (folders: string[], files: string[]): string[] =>
  [...folders.map((folder) => `**/${folder}/**`), ...files.map((file) => `**/${file}`)].map(
    (glob) => `:(exclude,glob)${glob}`,
  );
const WITHOUT_NOISE = without(VENDOR_FOLDERS, MADE_FILES);
/** Tests are most of a history's bulk, and bear witness only to a recent rename. */
const WITHOUT_TESTS = without(TEST_FOLDERS, TEST_FILES);

export type Progress = (done: number, total: number) => void;

interface Commit {
  id: string;
  parent: string;
  isRecent: boolean;
}

const emptyStep = (commit?: string): Step => ({ commit, moved: [], deleted: [], ...digest([], false) });

/** Notes the moves and deletions in git's raw diff format, and returns the blobs that each commit involves. */
function noteMoves(fields: string[], stepOf: (commit?: string) => Step | undefined): Map<string | undefined, string[]> {
  const blobs = new Map<string | undefined, string[]>();
  let commit: string | undefined;
  for (let at = 0; at < fields.length; at++) {
    const [mode = "", , before = "", after = "", status = ""] = fields[at]?.split(" ") ?? [];
    if (!mode.startsWith(":")) {
      commit = mode;
      blobs.set(commit, []);
      continue;
    }
    blobs.get(commit)?.push(before, after);
    const path = fields[++at] ?? "";
    if (status.startsWith("R")) stepOf(commit)?.moved.push([path, fields[++at] ?? ""]);
    else if (status === "D") stepOf(commit)?.deleted.push(path);
  }
  return blobs;
}

/** What is staged, or else all that is not committed. */
export async function uncommittedStep(
  { git }: Repository,
  base: string,
  inert: string[],
  staged: boolean,
): Promise<Step> {
  const env = staged ? stagedEnv() : OFFLINE;
  const step = emptyStep();
  const command = [...inert, ...SMALL_FILES, "diff-index", ...(staged ? ["--cached"] : [])];
  await Promise.all([
    git.fields([...command, "-z", ...RENAMES, base, "--"], { env }).then((fields) => noteMoves(fields, () => step)),
    readPatches(git, [...command, ...PATCH, base, "--", ...WITHOUT_NOISE], { env }, (_, files) =>
      Object.assign(step, digest(files, true)),
    ),
  ]);
  return step;
}

/**
 * Reads commits that are all recent or all not. Of one whose contents are among those `lacking`, git can still tell
 * the deletions and the exact moves.
 */
async function readBatch(
  { git }: Repository,
  batch: Commit[],
  onRead: () => void,
  lacking?: ReadonlySet<string>,
): Promise<{ steps: Step[]; incomplete: number }> {
  const steps = new Map<string | undefined, Step>(batch.map(({ id }) => [id, emptyStep(id)]));
  const isRecent = batch.some((commit) => commit.isRecent);
  const command = [...SMALL_FILES, "diff-tree", "--stdin", "-r"];
  const given = (commits: Commit[]): { input: string; env: NodeJS.ProcessEnv } => ({
    input: commits.map(({ id, parent }) => `${id} ${parent}\n`).join(""),
    env: OFFLINE,
  });
  const blobs = noteMoves(
    await git.fields([...command, "-z", ...(lacking ? ["-M100%"] : RENAMES)], given(batch)),
    (id) => steps.get(id),
  );
  const whole = batch.filter(({ id }) => !lacking || !blobs.get(id)?.some((blob) => lacking.has(blob)));
  await readPatches(
    git,
    [...command, ...PATCH, "--", ...WITHOUT_NOISE, ...(isRecent ? [] : WITHOUT_TESTS)],
    given(whole),
    (id, files) => {
      Object.assign(steps.get(id) ?? {}, digest(files, isRecent));
      onRead();
    },
  );
  if (isRecent) for (const step of steps.values()) step.minorEdits ??= [];
  return { steps: [...steps.values()], incomplete: batch.length - whole.length };
}

/**
 * The commits along the first parents from `tip`, the oldest first, so that a merged branch is one step. A commit with
 * no parent took nothing away, and is left out. Those since a `base` are one change: all recent, and never cached.
 */
export async function committedSteps(
  repository: Repository,
  tip: string,
  base: string | undefined,
  onProgress?: Progress,
): Promise<{ steps: Step[]; unread: string[] }> {
  const range = [tip, ...(base ? [`^${base}`] : []), "--"];
  const listing = repository.git.run(["rev-list", "--first-parent", "--parents", ...range], { env: OFFLINE });
  const known = base ? new Map<string | undefined, Step>() : keptSteps(repository);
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
  let missing: Promise<Set<string>> | undefined;
  let [done, unread] = [0, 0];
  const onRead = (): void => onProgress?.(Math.min(++done, fresh.length), fresh.length);

  await pLimit(Math.min(availableParallelism(), 4)).map(batches, async (batch) => {
    const { steps, incomplete } = await readBatch(repository, batch, onRead).catch(async (cause) => {
      missing ??= missingObjects(repository, range);
      const lacking = await missing;
      if (lacking.size === 0) throw cause;
      // Where trees are missing too, git can tell nothing.
      return readBatch(repository, batch, onRead, lacking).catch(() => ({ steps: [], incomplete: batch.length }));
    });
    for (const step of steps) known.set(step.commit, step);
    unread += incomplete;
    if (!base && incomplete === 0) keepSteps(repository, steps);
  });
  return {
    steps: commits.reverse().flatMap(({ id }) => known.get(id) ?? []),
    unread:
      unread > 0 ? [`The changes of ${plural(unread, "commit")} are not all in this clone, and were not fetched.`] : [],
  };
}
