import { thresholds } from "@fieldwork/review/thresholds";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { table } from "../render/terminal.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await inWorkspace(cwd, thresholds);
  const rows = json.thresholds.map(({ field, kind, accepted, rejected, base, threshold }) => [
    field,
    kind,
    threshold > base ? `${threshold.toFixed(2)}, up from ${base.toFixed(2)}` : base.toFixed(2),
    `${accepted} accepted, ${rejected} rejected`,
  ]);
  const none = "No scored finding has been accepted or rejected yet, so every threshold is at its default.";
  return { json, text: () => (rows.length > 0 ? table(rows) : none) };
}
