import { areLinked, type Note } from "../notes/note.ts";
import { TermIndex } from "../text/term-index.ts";
import { areSetApart } from "./alignment.ts";
import type { Claim } from "./claims.ts";
import { choiceClash } from "./clashes/choice.ts";
import type { Clash, Detector } from "./clashes/clash.ts";
import { denialClash } from "./clashes/denial.ts";
import { exclusionClash } from "./clashes/exclusion.ts";
import { forceClash } from "./clashes/force.ts";
import { oppositeClash } from "./clashes/opposite.ts";
import { quantityClash } from "./clashes/quantity.ts";

/** Two claims whose wording disagrees. Whether they are about the same thing is still to be judged. */
export interface Suspect extends Clash {
  /** How much of the two claims is the same, from 0 to 1. */
  score: number;
}

const DETECTORS: Detector[] = [quantityClash, denialClash, forceClash, exclusionClash, oppositeClash, choiceClash];
const NEIGHBOURS = 8;
const LEAST_SIMILARITY = 0.2;

/** A note that amends the one it links to differs from it on purpose. */
function isRevision(a: Note, b: Note): boolean {
  return areLinked(a, b) && (a.revised || b.revised);
}

export function suspectOf(a: Claim, b: Claim): Suspect | undefined {
  if (isRevision(a.note, b.note) || areSetApart(a, b)) return undefined;
  for (const detect of DETECTORS) {
    const clash = detect(a, b) ?? detect(b, a);
    if (!clash) continue;
    const { a: x, b: y, shared } = clash.alignment;
    const [less, more] = [Math.min(x.covered, y.covered), Math.max(x.covered, y.covered)];
    if (shared === 0 || more < 0.5 || (shared === 1 && less < 0.5)) return undefined;
    return { ...clash, score: (2 * more + less) / 3 };
  }
  return undefined;
}

export function claimsIn({ alignment }: Suspect): [Claim, Claim] {
  return [alignment.a.claim, alignment.b.claim];
}

/** Checks each claim against the few in other notes that are worded most like it. */
export function suspectsAmong(claims: Claim[]): Suspect[] {
  const index = new TermIndex(claims.map(({ terms, context }) => [...terms, ...terms, ...terms, ...context]));
  const seen = new Set<number>();
  const suspects = claims.flatMap((claim, i) =>
    index
      .nearest(index.vector([...claim.terms]), NEIGHBOURS, (j) => claims[j]?.note !== claim.note)
      .flatMap(({ index: j, similarity }) => {
        const [a, b] = [claims[Math.min(i, j)], claims[Math.max(i, j)]];
        const key = Math.min(i, j) * claims.length + Math.max(i, j);
        if (!a || !b || similarity < LEAST_SIMILARITY || seen.has(key)) return [];
        seen.add(key);
        return suspectOf(a, b) ?? [];
      }),
  );

  // When several claims fill the same blank in several ways, they are a list and not a dispute.
  const alternatives = new Map<Claim, Set<string>>();
  for (const { alignment } of suspects.filter(({ kind, score }) => kind === "choice" && score === 1)) {
    for (const [side, other] of [
      [alignment.a, alignment.b],
      [alignment.b, alignment.a],
    ] as const) {
      const filler = [...other.claim.terms].filter((term) => !side.claim.terms.has(term)).join(" ");
      alternatives.set(side.claim, (alternatives.get(side.claim) ?? new Set<string>()).add(filler));
    }
  }
  return suspects.filter(
    (suspect) =>
      suspect.kind !== "choice" || claimsIn(suspect).every((claim) => (alternatives.get(claim)?.size ?? 0) < 2),
  );
}
