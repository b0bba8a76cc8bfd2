import { inWords } from "@fieldwork/core";
import { thresholds } from "@fieldwork/review/thresholds";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { table } from "../../render/index.ts";

export default operation({
  details:
    "A finding is proposed only if its score reaches the threshold for its field and kind. Rejecting low-scoring findings raises the threshold. Accepting findings lowers it again, but never below the default. `sync` shares these decisions. A merge on your git host does not count as one.",
  input: {},
  run: (_, { cwd }) => inWorkspace(cwd, thresholds),
  text({ thresholds }) {
    const rows = thresholds.map(({ field, kind, accepted, rejected, base, threshold }) => [
      field,
      inWords(kind),
      threshold > base ? `${threshold.toFixed(2)}, up from ${base.toFixed(2)}` : base.toFixed(2),
      `${accepted} accepted, ${rejected} rejected`,
    ]);
    const none = "No scored finding has been accepted or rejected yet, so every threshold is at its default.";
    return rows.length > 0 ? table(rows) : none;
  },
});
