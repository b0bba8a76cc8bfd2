import { isDeepStrictEqual } from "node:util";
import { type Entry, type Records, Transition } from "@fieldwork/core";
import type { State } from "./store.ts";

function entryAt(records: Records, path: string): Entry | null {
  const record = records.get(path);
  return record ? { record, body: records.body(path) } : null;
}

/** The transition between two states. If both overlay the same index, only their changed paths are compared. */
export function transitionBetween(before: State, after: State): Transition {
  const pathsOf = ({ records }: State): string[] =>
    before.records.base === after.records.base ? [...records.changed.keys()] : records.all().map(({ path }) => path);
  const changes = new Map<string, Entry | null>();
  for (const path of new Set([...pathsOf(before), ...pathsOf(after)])) {
    // Folder records are derived from the files in them.
    if (path.endsWith("/")) continue;
    const entry = entryAt(after.records, path);
    if (!isDeepStrictEqual(entry, entryAt(before.records, path))) changes.set(path, entry);
  }
  return new Transition(before.field, changes);
}
