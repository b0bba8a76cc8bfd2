import { availableParallelism } from "node:os";
import { plural } from "@fieldwork/core/plural";
import { digest } from "@fieldwork/drift/history/digest";
import type { Step } from "@fieldwork/drift/history/step";
import { MADE_FILES, TEST_FILES, TEST_FOLDERS, VENDOR_FOLDERS } from "@fieldwork/drift/tree/roles";
import type { Repository } from "@fieldwork/store/git/repository";
import pLimit from "p-limit";
import { missingObjects, OFFLINE } from "./offline.ts";
import { readPatches } from "./patches.ts";
import { keepSteps, keptSteps } from "./step-cache.ts";

const BATCH = 500;
/** Reading so few commits again is quicker than opening the cache. */
const FEW = 20;
/** These are plumbing commands, which obey no setting of the user's and run no diff driver. */
const RENAMES = ["-M", "-l2000", "--ignore-submodules"];
const PATCH = ["-p", "-U0", ...RENAMES];
const without = (folders: string[], files: string[]): string[] =>
  [...folders.map((folder) => `**/${folder}/**`), ...files.map((file) => `**/${file}`)].map(
    (glob) => `:(exclude,glob)${glob}`,
  );
const WITHOUT_NOISE = without(VENDOR_FOLDERS, MADE_FILES);
/** Tests are most of a history's bulk, and bear witness only to a recent rename. */
const WITHOUT_TESTS = without(TEST_FOLDERS, TEST_FILES);
const SMALL_FILES = ["-c", "core.bigFileThreshold=1m"];

export type Progress = (done: number, total: number) => void;

const emptyStep = (commit?: string): Step => ({
  commit,
  moved: [],
  deleted: [],
  edits: [],
  removals: [],
  anchors: [],
  versions: [],
  grew: [],
  wrote: [],
});

/** Notes the moves and deletions in git's raw diff format, and returns the blobs that each commit involves. */
function noteMoves(fields: string[], stepOf: (commit?: string) => Step | undefined): Map<string | undefined, string[]> {
  const blobs = new Map<string | undefined, string[]>([[undefined, []]]);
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

/** What is staged or, without `--cached` among the options, all that is not committed. */
export async function uncommittedStep(
  { git }: Repository,
  base: string,
  inert: string[],
  options: string[],
  env: NodeJS.ProcessEnv,
): Promise<Step> {
  const step = emptyStep();
  const command = [...inert, ...SMALL_FILES, "diff-index", ...options];
  await Promise.all([
    git.fields([...command, "-z", ...RENAMES, base, "--"], { env }).then((fields) => noteMoves(fields, () => step)),
    readPatches(git, [...command, ...PATCH, base, "--", ...WITHOUT_NOISE], { env }, (_, files) =>
      Object.assign(step, digest(files)),
    ),
  ]);
  return step;
}

/**
 * The commits along the first parents of a range, the oldest first, so that a merged branch is one step. A commit with
 * no parent took nothing away, and is left out.
 */
export async function committedSteps(
  repository: Repository,
  range: string[],
  onProgress?: Progress,
): Promise<{ steps: Step[]; unread: string[] }> {
  const listed = await repository.git.run(["rev-list", "--first-parent", "--parents", "--reverse", ...range, "--"], {
    env: OFFLINE,
  });
  const pairs = [...listed.matchAll(/^(\w+) \w+/gm)].map(([pair, commit = ""]) => ({ pair, commit }));
  const usesCache = pairs.length > FEW;
  const known = usesCache ? keptSteps(repository) : new Map<string | undefined, Step>();
  const fresh = pairs.filter(({ commit }) => !known.has(commit));
  const { git } = repository;
  let missing: Promise<Set<string>> | undefined;
  let [done, incomplete] = [0, 0];

  async function read(batch: typeof pairs, renames: string[], lacking = new Set<string>()): Promise<void> {
    const steps = new Map<string | undefined, Step>(batch.map(({ commit }) => [commit, emptyStep(commit)]));
    const given = (some: typeof pairs): { input: string; env: NodeJS.ProcessEnv } => ({
      input: some.map(({ pair }) => `${pair}\n`).join(""),
      env: OFFLINE,
    });
    const command = [...SMALL_FILES, "diff-tree", "--stdin", "-r"];
    const blobs = noteMoves(await git.fields([...command, "-z", ...renames], given(batch)), (commit) =>
      steps.get(commit),
    );
    const whole = batch.filter(({ commit }) => !blobs.get(commit)?.some((blob) => lacking.has(blob)));
    for (const [commit, step] of steps) known.set(commit, step);
    await readPatches(
      git,
      [...command, ...PATCH, "--", ...WITHOUT_NOISE, ...(usesCache ? WITHOUT_TESTS : [])],
      given(whole),
      (commit, files) => Object.assign(steps.get(commit) ?? {}, digest(files)),
    );
    incomplete += batch.length - whole.length;
    if (usesCache && lacking.size === 0) keepSteps(repository, [...steps.values()]);
  }

  /** Where contents are missing, git can still tell deletions and exact moves. Where trees are, it can tell nothing. */
  async function readWhatIsThere(batch: typeof pairs): Promise<void> {
    await read(batch, RENAMES).catch(async (cause) => {
      missing ??= missingObjects(repository, [...range, "--"]);
      const lacking = await missing;
      if (lacking.size === 0) throw cause;
      await read(batch, ["-M100%"], lacking).catch(() => {
        incomplete += batch.length;
      });
    });
    done += batch.length;
    onProgress?.(done, fresh.length);
  }

  const batches = Array.from({ length: Math.ceil(fresh.length / BATCH) }, (_, at) =>
    fresh.slice(at * BATCH, (at + 1) * BATCH),
  );
  await pLimit(Math.min(availableParallelism(), 4)).map(batches, readWhatIsThere);
  return {
    steps: pairs.flatMap(({ commit }) => known.get(commit) ?? []),
    unread:
      incomplete > 0
        ? [`The changes of ${plural(incomplete, "commit")} are not all in this partial clone, and were not fetched.`]
        : [],
  };
}
