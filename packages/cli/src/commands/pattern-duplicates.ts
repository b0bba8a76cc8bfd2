import { findDuplicates } from "@fieldwork/patterns/duplicates";
import type { Context, Outcome } from "../outcome.ts";
import { indexingNotices } from "../render/patterns.ts";
import { lines, table } from "../render/terminal.ts";
import { withProgress } from "../running.ts";

export async function run(context: Context, { model }: { model?: string }): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) =>
    findDuplicates(workspace, { ...starter, model, onIndexing: indexingNotices() }),
  );
  const rows = json.duplicates.map(({ patterns, similarity }) => [similarity.toFixed(2), ...patterns]);
  const text = (): string =>
    rows.length === 0
      ? "No two patterns say nearly the same."
      : lines(table(rows), "Sharpen their descriptions, or keep one of each pair: fieldwork pattern retire <name>");
  return { json, text, failed: rows.length > 0 };
}
