import { REVIEW_GUARDS } from "@fieldwork/review/guards";
import { RUN_EXTENSIONS } from "@fieldwork/runtime/extension";
import { CHANGE_GUARDS } from "@fieldwork/workspace/guards";

/**
 * Joins the features to the lower tiers, in the order in which they are asked. Each is loaded only by a command that
 * needs it. Until this has been called, whatever would ask a feature throws.
 */
export function wireFeatures(): void {
  // Runs. The wires come before the policies, so that a write which they refuse is not charged to a budget.
  RUN_EXTENSIONS.provide([
    async () => (await import("@fieldwork/review/run-verdicts")).RunVerdicts.read,
    async () => (await import("@fieldwork/safety/live/run-wires")).RunWires.read,
    async () => (await import("@fieldwork/policy/enforcement/run-policies")).RunPolicies.read,
    async () => (await import("@fieldwork/policy/messages/run-messages")).RunMessages.create,
    async () => (await import("./protocol-adapter.ts")).protocolExtension,
  ]);
  // A person's edits, `check` and the git hooks.
  CHANGE_GUARDS.provide([
    async () => (await import("@fieldwork/policy/change-guard")).changeGuard,
    async () => (await import("@fieldwork/safety/change-guard")).changeGuard,
  ]);
  // `review`, `accept`, `reject` and `revert`.
  REVIEW_GUARDS.provide([
    async () => (await import("@fieldwork/policy/review-guard")).reviewGuard,
    async () => (await import("@fieldwork/safety/review-guard")).reviewGuard,
  ]);
}
