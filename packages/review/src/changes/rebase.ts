import { isDeepStrictEqual } from "node:util";
import type { Blob, Repository, TreeChange } from "@fieldwork/git";
import type { MergeSide } from "@fieldwork/store/format/merge";
import { type OpenConflict, settleConflicts } from "./conflicts.ts";
import { renamesAmong } from "./ties.ts";

export interface Rebased {
  changes: TreeChange[];
  open: OpenConflict[];
  /** The paths at which some of a change gave way to the person's own version. */
  overruled: string[];
}

/** Changes, merged with whatever has happened to the same files since. `blobs` are those files as they are now. */
export async function rebaseChanges(
  repository: Repository,
  blobs: ReadonlyMap<string, Blob | undefined>,
  changes: TreeChange[],
  winners: ReadonlyMap<string, MergeSide>,
): Promise<Rebased> {
  const contested = changes.filter(
    ({ path, before, after }) => ![before, after].some((blob) => isDeepStrictEqual(blob, blobs.get(path))),
  );
  if (contested.length === 0) return { changes, open: [], overruled: [] };
  // A renamed file takes the edits that it has had since along to its new name.
  const renames = contested.some(({ after }) => !after) ? await renamesAmong(repository, changes) : undefined;
  const homeOf = (change: TreeChange): TreeChange => {
    const renamed = renames?.get(change);
    return renamed && !blobs.get(renamed.path) ? renamed : change;
  };
  const conflicts = contested.map((change) => {
    const { path, before } = change;
    return { path, base: before, mine: blobs.get(path), theirs: homeOf(change).after };
  });
  const { settled, open, overruled } = await settleConflicts(repository, conflicts, winners);
  const results = new Map(contested.map((change) => [homeOf(change), settled.get(change.path)]));
  const merged = changes.map(async (change): Promise<TreeChange> => {
    const content = results.get(change);
    if (typeof content !== "string") return content === undefined ? change : { ...change, after: content ?? undefined };
    return { ...change, after: { mode: "100644", id: await repository.storeText(content) } };
  });
  const carried = new Set(contested.flatMap((change) => (homeOf(change) === change ? [] : change.path)));
  return { changes: await Promise.all(merged), open, overruled: overruled.filter((path) => !carried.has(path)) };
}
