import { plural } from "@fieldwork/core";
import type { Skipped } from "@fieldwork/workspace/edits/import-sources";
import { dim, lines } from "./terminal.ts";

const NAMED = 10;

/** The first few, since a large folder can have thousands. */
export function listed(items: readonly Skipped[], verb: string): string {
  return lines(
    ...items
      .slice(0, NAMED)
      .map(({ file, line, column, reason }) => `  ${verb} ${file}${line ? `:${line}:${column}` : ""}: ${reason}`),
    items.length > NAMED && dim(`  ${verb} ${items.length - NAMED} more, which --json lists`),
  );
}

/** The routine ones are only counted, so that they cannot crowd out those that a person must see. `what` says what they are not. */
export function listedSkipped(
  skipped: readonly Skipped[],
  isRoutine: (each: Skipped) => boolean,
  what: string,
): string {
  const notable = skipped.filter((each) => !isRoutine(each));
  const routine = skipped.length - notable.length;
  return lines(
    listed(notable, "skipped"),
    routine > 0 && dim(`  skipped ${plural(routine, "other file")} (hidden, or not ${what}), which --json lists`),
  );
}
