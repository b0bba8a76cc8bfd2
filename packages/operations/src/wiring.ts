import { REVIEW_GUARDS, type ReviewGuard } from "@fieldwork/review/guards";
import type { Loader } from "@fieldwork/workspace/extension-point";
import { CHANGE_GUARDS, type ChangeGuard } from "@fieldwork/workspace/guards";

/** Where a feature joins the lower packages. Each part is loaded only by a command that needs it. */
interface Feature {
  /** A person's edits, `check` and the git hooks. */
  change?: Loader<ChangeGuard>;
  /** `review`, `accept`, `reject` and `revert`. */
  review?: Loader<ReviewGuard>;
}

/** The features, in the order in which they are asked. */
const FEATURES: Feature[] = [
  {
    change: async () => (await import("@fieldwork/policy/gate")).changeGuard,
    review: async () => (await import("@fieldwork/policy/review-guard")).reviewGuard,
  },
  {
    change: async () => (await import("@fieldwork/safety/change-guard")).changeGuard,
    review: async () => (await import("@fieldwork/safety/review-guard")).reviewGuard,
  },
];

/** Call this once, before any work. Until then, whatever would ask a feature throws. */
export function wireFeatures(): void {
  CHANGE_GUARDS.provide(FEATURES.flatMap(({ change }) => change ?? []));
  REVIEW_GUARDS.provide(FEATURES.flatMap(({ review }) => review ?? []));
}
