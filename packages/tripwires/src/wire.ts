import { RUNGS, type Rung } from "@fieldwork/core";
import type { Evidence } from "./evidence.ts";

export const reaches = (rung: Rung, least: Rung): boolean => RUNGS.indexOf(rung) >= RUNGS.indexOf(least);

export const STOP_LINES = ["runaway", "integrity", "drift", "leak", "spending", "custom"] as const;
export type StopLine = (typeof STOP_LINES)[number];

export const PHASES = ["live", "run", "commit", "accept", "check"] as const;
export type Phase = (typeof PHASES)[number];

export interface Violation {
  /** Tells one fault from another. A retry of the same fault has the same condition, and so the same report. */
  condition: string;
  /** What was seen, in a sentence or two. */
  message: string;
  /** The dispatches at fault. */
  dispatches?: string[];
  /** The violation may be no fault at all, so it is recorded and blocks nothing. */
  doubtful?: boolean;
  run?: string;
  file?: string;
  line?: number;
  identities?: { loaded: string; source: string };
}

export interface CalibrationCase {
  name: string;
  evidence: Evidence;
}

export interface WireDescription {
  name: string;
  invariant: string;
  /** Where its evidence comes from. */
  source: string;
  window: string;
  limits: string;
  // Only describes the wire. Every wire is shown all evidence, so the parts that it reads decide when it runs. To let
  // fieldwork.yaml set a wire's rung, add it to `wireSettings` in the store's schemas.
  phases: Phase[];
  rung: Rung;
  stopLine: StopLine;
  /** Whether a trip ends the dispatches at fault, at the rung `park` and above. */
  parks?: boolean;
}

/** A wire is a pure function of evidence, with the cases that show that it works. */
export interface Wire extends WireDescription {
  check(evidence: Evidence): Violation[] | Promise<Violation[]>;
  incidents: CalibrationCase[];
  controls: CalibrationCase[];
}

export const cases = (named: Record<string, Evidence>): CalibrationCase[] =>
  Object.entries(named).map(([name, evidence]) => ({ name, evidence }));

export const shortId = (id: string): string => id.slice(0, 12);
