import { MAX_DESCRIPTION_CHARS, patternFile, patternId } from "@fieldwork/governance/patterns/pattern";
import { head } from "@fieldwork/text";
import type { PatternMatch } from "./finder.ts";

/** What an agent is told beside the pick, so that it can choose for itself. */
export function offerOf({ pattern, candidates, near }: PatternMatch) {
  // The author of a barred pattern has said that no model may choose it.
  const offered = candidates.filter(({ name, barred }) => near.includes(name) && !barred);
  const choose = pattern
    ? `If one in \`near\` fits the task better than ${pattern}, read its steps and follow those instead.`
    : "No pattern is a sure fit. Choose one in `near` if its description fits the task, then read its steps and follow them. If none fits, go on without a pattern.";
  return {
    candidates: candidates.map(({ name, score, why }) => ({ name, score, why })),
    near: offered.map(({ name, description }) => ({
      name,
      description: head(description, MAX_DESCRIPTION_CHARS),
      read: `Call scope with ${JSON.stringify({ scopes: [patternId(name)] })}, or open ${patternFile(name)}`,
    })),
    next: offered.length > 0 ? choose : pattern ? undefined : "No pattern is near. Go on without one.",
  };
}
