import { channel } from "node:diagnostics_channel";

/** The moments between two effects of a write, at each of which the fault campaign must stop a process and kill it. */
export const STEPS = [
  "journal.created",
  "journal.written",
  "journal.synced",
  "writer.holding",
  "writer.checkpointed",
  "writer.moved",
  "writer.published",
  "writer.unstaged",
  "recovery.read",
  "run.gathered",
  "run.packing",
  "chain.imported",
  "chain.published",
  "index.written",
  "change.declared",
  "change.file",
  "change.staged",
  "change.committed",
  "change.merged",
  "change.recorded",
  "change.undoing",
] as const;

// To add a step, list it above, call `reached` with it, and give it a place in scripts/faults/cases.ts.
export type StepName = (typeof STEPS)[number];

const steps = channel("fieldwork:step");

/**
 * Announces a step to the fault campaign. It does nothing unless code in this process has subscribed, which no setting
 * or environment variable can cause.
 */
export function reached(step: StepName): void {
  steps.publish(step);
}
