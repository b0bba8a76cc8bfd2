import { findDuplicates } from "@fieldwork/patterns/duplicates";
import { operation, type Person } from "../../operation.ts";
import { lines, table } from "../../render/index.ts";
import { indexingNotices } from "../progress.ts";
import { withProgress } from "../running.ts";

export default operation({
  input: {},
  run: (_, person: Person) =>
    withProgress(person, (workspace, starter) =>
      findDuplicates(workspace, { ...starter, onIndexing: indexingNotices(person) }),
    ),
  text({ duplicates }) {
    const rows = duplicates.map(({ patterns, similarity }) => [similarity.toFixed(2), ...patterns]);
    return rows.length === 0
      ? "No two patterns say nearly the same."
      : lines(table(rows), "Sharpen their descriptions, or keep one of each pair: fieldwork pattern retire <name>");
  },
  failed: ({ duplicates }) => duplicates.length > 0,
});
