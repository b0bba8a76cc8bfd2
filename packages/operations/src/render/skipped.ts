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
