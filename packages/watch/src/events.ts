import type { Placement, Problem } from "@fieldwork/core";
import type { PolicyFinding } from "@fieldwork/governance/policy/examine";
import type { CitedPassage } from "@fieldwork/workspace/evidence";

export type WatchEvent =
  | { type: "watching"; run: string; branch: string; fields: string[]; reason?: string }
  /** With the problems that the edit brought. */
  | { type: "saved"; files: string[]; problems: Problem[] }
  | { type: "opened" | "closed"; tension: Placement; evidence: CitedPassage[] }
  /** The services have nothing left to do, and what they found is on the run's branch. */
  | { type: "settled"; run: string; findings: number }
  | { type: "crashed"; invocable: string; reason: string; log: string; restart_ms: number }
  /** What the policies have against each other. None means that earlier findings are gone. */
  | { type: "policies"; findings: PolicyFinding[] }
  | { type: "notice"; message: string };
