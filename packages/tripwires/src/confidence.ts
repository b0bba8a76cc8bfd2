import type { Rung } from "@fieldwork/core";
import * as z from "zod/mini";
import { reaches } from "./wire.ts";

/** Confidence never falls below this, so that work goes on however many trips are open. */
export const CONFIDENCE_FLOOR = 0.25;
const HIGHEST_THRESHOLD = 0.95;
/** The least confidence at which a run may be accepted unattended. */
const UNATTENDED = 0.75;

export const factorOf = (rung: Rung): number => (reaches(rung, "stop-line") ? 0.7 : 0.9);

const factor = z.object({ trip: z.string(), factor: z.number() });

export const decisionSchema = z.object({
  decision: z.string(),
  dispatch: z.optional(z.string()),
  base: z.number(),
  factors: z.array(factor),
  confidence: z.number(),
  /** `nominal`: no trip applied. `lowered`: the factors moved it. `held`: they forbade it. */
  mode: z.enum(["nominal", "lowered", "held"]),
  effective: z.number(),
  /** A bound was reached, so a further trip would have changed nothing. */
  saturated: z.boolean(),
});

export type Factor = z.infer<typeof factor>;
export type Decision = z.infer<typeof decisionSchema>;

const rounded = (value: number): number => Number(value.toFixed(4));

export function confidenceOf(factors: readonly Factor[]): number {
  const product = factors.reduce((total, each) => total * each.factor, 1);
  return rounded(Math.max(CONFIDENCE_FLOOR, product));
}

/** `law` maps a confidence to the effective value, and says whether that value has reached its bound. */
function decide(
  name: string,
  base: number,
  factors: Factor[],
  law: (confidence: number) => [number, boolean],
): Decision {
  const confidence = confidenceOf(factors);
  const common = { decision: name, base, factors, confidence };
  if (factors.length === 0) return { ...common, mode: "nominal", effective: base, saturated: false };
  const [effective, atBound] = law(confidence);
  return {
    ...common,
    mode: "lowered",
    effective: rounded(effective),
    saturated: atBound || confidence === CONFIDENCE_FLOOR,
  };
}

/** Raises a threshold for scores from 0 to 1: the gap between it and 1 shrinks in step with confidence. */
export function decideThreshold(name: string, base: number, factors: Factor[]): Decision {
  const highest = Math.max(base, HIGHEST_THRESHOLD);
  return decide(name, base, factors, (confidence) => {
    const raised = 1 - (1 - base) * confidence;
    return [Math.min(raised, highest), raised >= highest];
  });
}

export function decideParallelism(base: number, factors: Factor[]): Decision {
  return decide("parallelism", base, factors, (confidence) => {
    const effective = Math.max(1, Math.floor(base * confidence + 1e-9));
    return [effective, effective === 1];
  });
}

/** Whether a run may be accepted unattended: an effective value of 1 allows it, and 0 does not. */
export function decideUnattended(factors: Factor[]): Decision {
  const made = decide("unattended accept", 1, factors, (confidence) =>
    confidence >= UNATTENDED ? [1, false] : [0, true],
  );
  return made.effective === 0 ? { ...made, mode: "held" } : made;
}
