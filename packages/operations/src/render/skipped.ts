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

/** The routine ones come last, so that they cannot crowd out those that a person must see. */
export function listedSkipped(skipped: readonly Skipped[], isRoutine: (each: Skipped) => boolean): string {
  const notable = skipped.filter((each) => !isRoutine(each));
  return lines(listed(notable, "skipped"), listed(skipped.filter(isRoutine), "skipped"));
}
