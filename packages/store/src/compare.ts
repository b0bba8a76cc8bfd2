import { isDeepStrictEqual } from "node:util";
import type { Entry, Records } from "@fieldwork/core/record";
import { Transition } from "@fieldwork/core/transition";
import type { State } from "./store.ts";

function entryAt(records: Records, path: string): Entry | null {
  const record = records.get(path);
  return record ? { record, body: records.body(path) } : null;
}

/** The transition from one state to another. Two states on the same index differ only where either differs from it. */
export function transitionBetween(before: State, after: State): Transition {
  const pathsOf = ({ records }: State): string[] =>
    before.records.base === after.records.base ? [...records.changed.keys()] : records.all().map(({ path }) => path);
  const changes = new Map<string, Entry | null>();
  for (const path of new Set([...pathsOf(before), ...pathsOf(after)])) {
    // Folders follow from the files in them.
    if (path.endsWith("/")) continue;
    const entry = entryAt(after.records, path);
    if (!isDeepStrictEqual(entry, entryAt(before.records, path))) changes.set(path, entry);
  }
  return new Transition(before.field, changes);
}
