import { isUtf8 } from "node:buffer";
import { FieldworkError, LIMITS } from "@fieldwork/core";
import { type Blob, type Repository, readEach } from "@fieldwork/git";
import type { MergeConflict } from "@fieldwork/git/history/merge-preview";
import { contestedLines, type MergeSide, mergeText } from "@fieldwork/store/format/merge";

/** A file that both sides changed, with the text of each; null where a side removed it. */
export interface OpenConflict {
  path: string;
  base: string | null;
  mine: string | null;
  theirs: string | null;
  /** The lines that both changed. Absent where a side takes the whole file. */
  contested?: ReturnType<typeof contestedLines>;
}

export function conflictError(command: string, conflicts: readonly OpenConflict[]): FieldworkError {
  const paths = conflicts.map(({ path }) => path);
  return new FieldworkError("CONFLICT", `Both sides changed ${paths.join(", ")}. Nothing was changed.`, {
    file: paths[0],
    hint: `Choose a side for each file: \`fieldwork ${command} --mine <file>\` or \`--theirs <file>\`. Lines that only one side changed are kept either way.`,
    details: { conflicts },
  });
}

/** Merges byte for byte, so that a line which is not UTF-8 stays as it is. The mode is that of the side which changed it. */
async function mergeBytes(
  repository: Repository,
  blobs: MergeConflict,
  contents: readonly (Buffer | undefined)[],
  winner: MergeSide | undefined,
): Promise<string | Blob | undefined> {
  const [base = "", mine = "", theirs = ""] = contents.map((bytes) => bytes?.toString("latin1"));
  const merged = mergeText(base, mine, theirs, winner);
  if (merged === undefined) return undefined;
  const bytes = Buffer.from(merged, "latin1");
  const { mode = "100644" } = (blobs.theirs?.mode === blobs.base?.mode ? blobs.mine : blobs.theirs) ?? {};
  return mode === "100644" && isUtf8(bytes) ? bytes.toString() : { mode, id: await repository.storeText(bytes) };
}

/** Settles what it can: lines that only one side changed, and paths that were given a winner. `overruled` are those that `mine` won. */
export async function settleConflicts(
  repository: Repository,
  conflicts: readonly MergeConflict[],
  winners: ReadonlyMap<string, MergeSide>,
): Promise<{ settled: Map<string, string | Blob | null>; open: OpenConflict[]; overruled: string[] }> {
  const settled = new Map<string, string | Blob | null>();
  const open: OpenConflict[] = [];
  const overruled: string[] = [];
  for (const conflict of conflicts) {
    const { path } = conflict;
    const blobs = [conflict.base, conflict.mine, conflict.theirs];
    const contents = await readEach(repository, blobs, (blob) => blob?.id);
    const [base = null, mine = null, theirs = null] = contents.map((bytes) => bytes?.toString());
    const winner = winners.get(path) ?? winners.get(".");
    const isText = contents.every((bytes) => !bytes || (!bytes.includes(0) && bytes.length <= LIMITS.fileBytes));
    const byLine = isText && mine !== null && theirs !== null;
    let merged: string | Blob | null | undefined = byLine
      ? await mergeBytes(repository, conflict, contents, undefined)
      : undefined;
    if (merged === undefined && winner) {
      merged = byLine ? await mergeBytes(repository, conflict, contents, winner) : (conflict[winner] ?? null);
      if (winner === "mine") overruled.push(path);
    }
    if (merged === undefined)
      open.push({ path, base, mine, theirs, contested: byLine ? contestedLines(base ?? "", mine, theirs) : undefined });
    else settled.set(path, merged);
  }
  return { settled, open, overruled };
}
