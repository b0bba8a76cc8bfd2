import { compareText } from "@fieldwork/core";
import { LEAST_SCORES } from "@fieldwork/invocables/field/findings";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { calibrated, judgedIn } from "./calibration.ts";

export interface Threshold {
  field: string;
  kind: string;
  accepted: number;
  rejected: number;
  base: number;
  threshold: number;
}

/** Where verdicts have put the triad's thresholds, in each field that has had one. */
export async function thresholds({ repository }: Workspace): Promise<{ thresholds: Threshold[] }> {
  const verdicts = await readVerdicts(repository);
  const fields = [...new Set(verdicts.flatMap(({ field }) => field ?? []))].sort(compareText);
  const all = fields.flatMap((field) =>
    Object.entries(LEAST_SCORES).map(([kind, base]) => {
      const judged = judgedIn(verdicts, field, kind);
      const accepted = judged.filter(({ isKept }) => isKept).length;
      const threshold = Number(calibrated(verdicts, field, kind, base).toFixed(2));
      return { field, kind, accepted, rejected: judged.length - accepted, base, threshold };
    }),
  );
  return { thresholds: all.filter(({ accepted, rejected }) => accepted + rejected > 0) };
}
