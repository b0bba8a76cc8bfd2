import type { DriftFinding, Placement } from "@fieldwork/core";
import type { CitedPassage } from "../evidence.ts";

/** In the order in which they deserve a reviewer's attention. */
export const FINDING_KINDS = [
  "fix",
  "unfixed",
  "drift",
  "tension",
  "question",
  "answer",
  "binding",
  "whole",
  "type",
  "archetype",
  "topic",
  "thought",
  "break",
  "layer",
  "change",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface Description {
  kind: FindingKind;
  summary: string;
  /** The placement that carries the reason. */
  placement?: Placement;
  /** A question's id and text. */
  question?: { id: string; text: string };
  /** The chunks to show, where those are not just the two ends of `placement`. `file: undefined` shows one by its id. */
  ends?: CitedPassage[];
  /** The stale lines that it marks or mends. */
  drift?: DriftFinding[];
  /** The description is true only if this chunk has exactly this text. */
  copies?: { id: string; text: string };
}
