import { extract } from "@fieldwork/text";
import type { PairFinding } from "../field/findings.ts";
import { pairKey } from "../notes/note.ts";
import { type Claim, isListedRule } from "./claims.ts";

/** Two claims in different notes that disagree, or may. */
export interface Dispute {
  claims: [Claim, Claim];
  /** Opens the why. */
  summary: string;
  score: number;
}

export function notesIn({ claims: [a, b] }: Pick<Dispute, "claims">): string {
  return pairKey(a.note.id, b.note.id);
}

/** The same for all disputes between two notes, where each rule of a rule book counts as a note. */
export function ownersIn({ claims: [a, b] }: Dispute): string {
  const nameOf = (claim: Claim): string => `${claim.note.id}\n${isListedRule(claim) ? claim.passage.quote : ""}`;
  return pairKey(nameOf(a), nameOf(b));
}

export function findingOf({ claims: [a, b], summary, score }: Dispute): PairFinding {
  const why = `${summary}: ${extract(a.passage.text)} but ${extract(b.passage.text)}.`;
  return { a: a.note, b: b.note, why, quotes: [a.passage.quote, b.passage.quote], score };
}
