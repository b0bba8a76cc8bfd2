import { type DriftOptions, findDriftFrom } from "@fieldwork/engine/drift/drift";
import type { Context, Outcome } from "../outcome.ts";
import { renderDrift, showingProgress } from "../render/drift.ts";

export type DriftFlags = Pick<DriftOptions, "staged" | "range">;

export async function run({ cwd }: Context, typed: string[], { staged, range }: DriftFlags): Promise<Outcome> {
  const json = await showingProgress((onProgress) => findDriftFrom(cwd, typed, { staged, range, onProgress }));
  return { json, text: () => renderDrift(json), failed: json.findings.length > 0 };
}
