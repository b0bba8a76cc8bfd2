import { isEngineRecord, isGenerated } from "@fieldwork/core";
import { type LoggedCommit, type TreeChange, trailerOf } from "@fieldwork/git";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import * as z from "zod/mini";
import { DISPATCH_EMAIL, RUN_ID, runOfRecord } from "../names.ts";
import { isSameEdit, makesEdit, sampleOf } from "../records/run-edits.ts";
import { type Edit, editedLines, type LineChecksums } from "../run-record.ts";
import { isSnapshot } from "../snapshots.ts";

const blob = z.optional(z.object({ mode: z.string(), id: z.string() }));

/** How the run's edit of one file came into a branch. */
const mergedFileSchema = z.object({
  commit: z.string(),
  dispatch: z.optional(z.string()),
  before: blob,
  after: blob,
  lines: z.optional(editedLines),
  /** The commit did more to the file than the run had, as a squash may. */
  isMixed: z.boolean(),
});

/** How much of a run's work a branch has, however it was merged. */
export const mergeState = z.object({
  /** The files in which the branch has the run's work. A file stays listed when it is edited later. */
  files: z.record(z.string(), mergedFileSchema),
  /** The run came in as a whole, less what its reviewer left out. */
  isWhole: z.boolean(),
  wasReverted: z.boolean(),
});

export type MergeState = z.infer<typeof mergeState>;
export type MergedFile = z.infer<typeof mergedFileSchema>;

export const NOT_MERGED: MergeState = { files: {}, isWhole: false, wasReverted: false };

export interface RunToTrace {
  run: string;
  /** The run's edits, by file. Absent if the record is on the run's own branch: that file's arrival then shows the merge. */
  edits?: ReadonlyMap<string, Edit>;
  /** A reviewer took its findings, so they count even where another run had brought the same ones first. */
  wasAccepted: boolean;
  /** Whether the run began after this commit. */
  isOlder(commit: string): Promise<boolean>;
}

/** A commit, with what it says about runs. */
export interface TracedCommit {
  commit: LoggedCommit;
  changes: TreeChange[];
  /** Its new files. */
  added: string[];
  /** The runs that its message names, and those whose records it adds. */
  named: Set<string>;
  recorded: Set<string>;
  /** The commits that `git revert` says it takes back. */
  reverts: string[];
}

/** A squash quotes its commits' trailers, indented or not. */
const NAMED = new RegExp(String.raw`^[ \t]*(?:Run|Dispatch): (${RUN_ID.source})`, "gm");
const VERDICT = /^(Accept|Revert) (run|dispatch) /;

export function traceCommit(commit: LoggedCommit): TracedCommit {
  const { message, changes } = commit;
  const all = (pattern: RegExp): string[] => [...message.matchAll(pattern)].map(([, found = ""]) => found);
  return {
    commit,
    changes,
    added: changes.flatMap(({ path, before }) => (before ? [] : path)),
    named: new Set(all(NAMED)),
    recorded: new Set(changes.flatMap(({ path, after }) => (after && runOfRecord(path)) ?? [])),
    reverts: all(/^This reverts commit ([0-9a-f]{40,64})/gm),
  };
}

/**
 * Follows a run's work through commits, oldest first. It goes by what they do to its files, so it needs neither the
 * run's branch nor any word in a message: a git host's squash may keep none.
 */
export async function traceRun(
  start: MergeState,
  sought: RunToTrace,
  steps: readonly TracedCommit[],
  lines: ReadonlyMap<TreeChange, LineChecksums>,
): Promise<MergeState> {
  const { run, edits } = sought;
  const files = new Map(Object.entries(start.files));
  let { isWhole, wasReverted } = start;
  for (const { commit, changes, added, named, recorded, reverts } of steps) {
    const had = files.size;
    const [, verb, what] = (named.has(run) && VERDICT.exec(commit.message)) || [];
    const bringsRecord = !edits && recorded.has(run);
    // The engine's commits and snapshots name the run too, and hold the person's notes.
    const isOwn =
      bringsRecord || (named.has(run) && commit.author.email !== FIELDWORK_IDENTITY.email && !isSnapshot(commit));
    const mayBeOwn = named.size === 0 || named.has(run) || sought.wasAccepted;
    // A file that goes while another comes, which the run had not removed, may only have been moved.
    const mayMove = had > 0 && !isOwn && added.some((path) => !files.has(path));

    if (reverts.length > 0) for (const [path, { commit: by }] of files) if (reverts.includes(by)) files.delete(path);
    for (const change of changes) {
      const { path } = change;
      const [landed, edit] = [files.get(path), edits?.get(path)];
      if (
        verb === "Revert" ||
        (landed && !(mayMove && !change.after) && undoes(change, lines.get(change), landed, edit))
      )
        files.delete(path);
      else if (
        isOwn
          ? edit || !(edits || isEngineRecord(path))
          : edit &&
            !landed &&
            mayBeOwn &&
            makesEdit(edit, change, lines.get(change)) &&
            !(await sought.isOlder(commit.id))
      )
        files.set(path, mergedFile(commit, change, lines.get(change), landed, edit));
    }
    const isTakenBack = verb === "Revert" && what === "run";
    if (isTakenBack) files.clear();
    if (isTakenBack || (had > 0 && files.size === 0)) [isWhole, wasReverted] = [false, true];
    else if (files.size > had) wasReverted = false;
    isWhole ||=
      bringsRecord ||
      (verb === "Accept" && what === "run") ||
      (edits?.size === files.size && (files.size > 0 || (isOwn && !verb)));
  }
  return { files: Object.fromEntries(files), isWhole, wasReverted };
}

function mergedFile(
  commit: LoggedCommit,
  { path, before, after }: TreeChange,
  lines: LineChecksums | undefined,
  earlier: MergedFile | undefined,
  edit: Edit | undefined,
): MergedFile {
  const isDispatch = commit.author.email === DISPATCH_EMAIL && commit.message.match(NAMED)?.length === 2;
  const isExact = isDispatch || isGenerated(path) || (edit && (isSameEdit(edit, lines) || !(after || edit.after)));
  return {
    commit: earlier?.commit ?? commit.id,
    dispatch: edit?.dispatch ?? trailerOf(commit, "Dispatch"),
    before: earlier ? earlier.before : before,
    after,
    lines: earlier ? undefined : sampleOf(lines),
    isMixed: !isExact || (earlier !== undefined && (earlier.isMixed || earlier.after?.id !== before?.id)),
  };
}

function undoes(
  { after }: TreeChange,
  lines: LineChecksums | undefined,
  landed: MergedFile,
  edit: Edit | undefined,
): boolean {
  const reverse = { added: lines?.removed, removed: lines?.added };
  return after?.id === landed.before?.id || isSameEdit(landed.lines, reverse) || isSameEdit(edit, reverse);
}
