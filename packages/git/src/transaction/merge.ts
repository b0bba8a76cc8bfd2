import { existsSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError, inert } from "@fieldwork/core";
import { attemptOnIndex, resetIndexEntries, withScratchIndex } from "../checkout/commit.ts";
import { type Unsaved, unsavedAmong, unsavedError } from "../checkout/unsaved.ts";
import { reached } from "../fault-points.ts";
import { gitFailure } from "../git.ts";
import { changesOfMerge, NO_DIRECTORY_RENAMES } from "../history/merge-preview.ts";
import { appendToLedger, type LedgerAddition } from "../ledger/ledger.ts";
import type { TreeChange } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { withIntent } from "./transaction.ts";

/** Tells our hooks that a merge is ours, and so is undone if they refuse. It is `fixes` for one that only makes or takes back fixes. */
export const OWN_MERGE = "FIELDWORK_MERGE";
export type MergeKind = "work" | "fixes";

/** `git merge --no-ff` into the current branch, with its hooks and signing. The ledger gets `record` if and only if that is committed. */
export async function mergeIntoCheckout(
  repository: Repository,
  head: string,
  commit: string,
  message: string,
  record: LedgerAddition,
  kind: MergeKind,
): Promise<string> {
  const into = (await repository.git.attempt(["symbolic-ref", "--quiet", "HEAD"])).stdout.trim() || "HEAD";
  const [subject = ""] = message.split(/[:\n]/);
  const changes = await changesOfMerge(repository, head, commit);
  const [first, ...others] = await unsavedInTheWay(repository, changes);
  if (first) throw unsavedError(first, others);
  const merged = await withIntent(
    repository,
    true,
    () => ({ head, merge: { commit, into, subject, record } }),
    async () => {
      await mergeBesideEdits(repository, head, commit, changes, message, kind);
      const made = await repository.commitOf("HEAD");
      await appendToLedger(repository, record.author, record.message, record.files);
      reached("change.recorded");
      return made;
    },
  );
  return merged ?? head;
}

/** The tracked files that differ from `HEAD`, each with git's two letters for how: in the index, and on disk. */
async function uncommitted(repository: Repository): Promise<{ path: string; state: string }[]> {
  const status = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty"];
  const lines = await repository.git.fields(["--no-optional-locks", ...status]);
  return lines.map((line) => ({ path: repository.fromGit(line.slice(3)), state: line.slice(0, 2) }));
}

/** The files marked assume-unchanged, whose edits `git status` does not show and a reset does not spare. */
async function assumedUnchanged(repository: Repository): Promise<string[]> {
  const lines = await repository.within("").git.fields(["ls-files", "-z", "-v"]);
  return lines.flatMap((line) => (line.startsWith("h") ? repository.fromGit(line.slice(2)) : []));
}

/**
 * The person's work that making these changes in the checkout would destroy. A removal that they have not committed
 * counts too: it may be half of a move, and writing the file again would leave the note in two places.
 */
export async function unsavedInTheWay(
  repository: Repository,
  changes: readonly Pick<TreeChange, "path" | "after">[],
): Promise<Unsaved[]> {
  if (changes.length === 0) return [];
  const written = new Set(changes.flatMap(({ path, after }) => (after ? path : [])));
  const [unsaved, edits] = await Promise.all([
    unsavedAmong(
      repository,
      changes.map(({ path }) => path),
    ),
    uncommitted(repository),
  ]);
  const removals = edits
    .filter(({ path, state }) => state.includes("D") && written.has(path))
    .map(({ path, state }): Unsaved => ({ path, kind: state === " D" ? "edited" : "staged" }));
  return [...new Map([...removals, ...unsaved].map((each) => [each.path, each])).values()];
}

/**
 * Git will not merge while anything is staged. And when a merge fails, it resets every edited file and brings the
 * edits back from a stash, which a full disk or a kill prevents. So it gets a scratch index that hides them.
 */
async function mergeBesideEdits(
  repository: Repository,
  head: string,
  commit: string,
  changes: readonly TreeChange[],
  message: string,
  kind: MergeKind,
): Promise<void> {
  const merge = async (env?: NodeJS.ProcessEnv, ...settings: string[]): Promise<void> => {
    const options = [
      "--no-ff",
      "--commit",
      "--no-squash",
      "--no-edit",
      "--no-log",
      "--cleanup=whitespace",
      "--no-autostash",
      "--no-overwrite-ignore",
      "--quiet",
    ];
    const args = [...settings, ...NO_DIRECTORY_RENAMES, "merge", ...options, "-m", inert(message), commit];
    const result = await attemptOnIndex(repository, args, { env: { ...env, [OWN_MERGE]: kind } });
    if (result.status === 0) return;
    const begun = existsSync(join(repository.gitDir, "MERGE_HEAD"));
    if (begun) await repository.git.run(["-c", "submodule.recurse=false", "merge", "--abort"], { env });
    const said = `${result.stdout}${result.stderr}`.replace(/^Not committing merge.*$/m, "").trim();
    if (/would be overwritten/.test(said)) throw new FieldworkError("CONFLICT", `Git would not merge:\n${said}`);
    if (/does not have a GPG signature/.test(said))
      throw new FieldworkError(
        "POLICY_VIOLATION",
        "Git would not merge: a run's commits are unsigned, and you have set merge.verifySignatures.",
        {
          hint: "To waive that once, put `GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=merge.verifySignatures GIT_CONFIG_VALUE_0=false` before this command.",
        },
      );
    throw begun
      ? new FieldworkError(
          "VALIDATION_ERROR",
          `The merge was undone, because git could not commit it:\n${said || "A hook refused, and gave no reason."}`,
        )
      : gitFailure(args, result);
  };
  const [listed, assumed] = await Promise.all([uncommitted(repository), assumedUnchanged(repository)]);
  const edits = listed.filter(({ state }) => state !== " D");
  if (edits.length + assumed.length === 0) return merge();
  const changed = new Set(changes.map(({ path }) => path));
  const added = new Set(edits.flatMap(({ path, state }) => (state.includes("A") ? path : [])));
  const hidden = [...edits.map(({ path }) => path), ...assumed].filter(
    (path) => !changed.has(path) && !added.has(path),
  );
  await withScratchIndex(repository, head, async (env) => {
    const input = hidden.map((path) => `${repository.toGit(path)}\0`).join("");
    await repository.git.run(["update-index", "--skip-worktree", "-z", "--stdin"], { env, input });
    // A sparse checkout would work this flag out anew.
    await merge(env, "-c", "core.sparseCheckout=false");
  });
  reached("change.merged");
  await resetIndexEntries(repository, [...changed]);
}
