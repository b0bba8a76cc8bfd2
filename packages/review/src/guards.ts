import type { Problem } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { PolicyFinding } from "@fieldwork/governance/policy/examine";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { ExtensionPoint } from "@fieldwork/workspace/extension-point";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Proposal } from "./findings/finding.ts";
import type { AcceptPlan } from "./plan.ts";

export interface PolicyOutlook {
  /** The policies that accepting would change. */
  files: string[];
  /** Why `accept` would refuse. */
  problems: Problem[];
  /** What they go against among the policies that this branch has now, which may be newer than the run. */
  findings: PolicyFinding[];
}

/** Called with the accept's commit. It gives the policies that came in and still await a person's approval. */
export type AfterAccept = (commit: string | null) => Promise<string[]>;

/** A feature's say in judging a run. `accept` calls the first four in this order, and each refuses by throwing. */
export interface ReviewGuard {
  /** Whether this process may accept, reject or revert at all. */
  authorize?(repository: Repository): Promise<void>;
  /** The run could not be read. The error is thrown afterwards. */
  onUnreadable?(workspace: Workspace, error: unknown): Promise<void>;
  /** Whether the run may come in. With nobody attending, it returns the grounds. */
  admit?(workspace: Workspace, target: Target, proposal: Proposal, attended: boolean): Promise<Decision | undefined>;
  /** Whether a valid plan may be carried out. */
  approve?(workspace: Workspace, target: Target, plan: AcceptPlan): Promise<AfterAccept | undefined>;
  /** For `review`: what `approve` would say. */
  preview?(
    workspace: Workspace,
    target: Target,
    plan: AcceptPlan,
    models: ModelChoice,
  ): Promise<PolicyOutlook | undefined>;
  /** For `review`: the run's trips. */
  trips?(repository: Repository, target: Target): Promise<Trip[]>;
}

export const REVIEW_GUARDS = new ExtensionPoint<ReviewGuard>("review guards");
