import type { Judgement } from "@fieldwork/core";
import { head, termsOf } from "@fieldwork/text";
import { type Force, statementOf } from "@fieldwork/text/statement";

/** Bounds the time spent on a huge text. */
const MOST_CHARS = 4096;
/** Verbs that say for or against, and name no subject. A refusal negates, so that "do not disable" is positive. */
const REFUSALS = termsOf("avoid ban deny disable disallow exclude reject");
const APPROVALS = termsOf("accept allow enable include permit");

interface Claim {
  subject: Set<string>;
  numbers: Set<string>;
  negative: boolean;
  force: Force;
}

function claimOf(text: string): Claim {
  const { terms, quantities, denial, force } = statementOf(head(text.trimStart(), MOST_CHARS).normalize("NFKC"));
  return {
    subject: new Set([...terms].filter((term) => !REFUSALS.includes(term) && !APPROVALS.includes(term))),
    numbers: new Set(quantities.map(({ name, low, high }) => name ?? String(Number.isFinite(low) ? low : high))),
    negative: (denial !== undefined) !== REFUSALS.some((term) => terms.has(term)),
    force,
  };
}

/** Words alone never give certainty, either way. */
const FLOOR = 0.01;
const CEILING = 0.95;

function sharedCount(left: Set<string>, right: Set<string>): number {
  return [...left].filter((item) => right.has(item)).length;
}

/** Nothing up to half of the words in common, and rising to 1 when nearly all are. */
function sameness(share: number): number {
  return Math.min(Math.max((share - 0.5) / 0.35, 0), 1);
}

/** How strongly two claims would conflict if they had the same subject. */
function opposition(a: Claim, b: Claim): number {
  const numbersDiffer = sharedCount(a.numbers, b.numbers) < Math.min(a.numbers.size, b.numbers.size);
  // "Use 3" agrees with "do not use 2", and "not 2" with "not 3".
  if (a.negative !== b.negative) return numbersDiffer ? 0.2 : 1;
  if (a.negative) return numbersDiffer ? 0.4 : 0;
  if (numbersDiffer) return 0.9;
  const forces = [a.force, b.force];
  if (!forces.includes("must")) return 0;
  return forces.includes("optional") ? 0.9 : forces.includes("may") ? 0.45 : 0;
}

/** Two statements conflict when they share their subject words and differ in polarity, force or a number. */
export function judgeLexically(first: string, second: string): Judgement {
  const a = claimOf(first);
  const b = claimOf(second);
  const shared = sharedCount(a.subject, b.subject);
  const opposed = opposition(a, b);
  const overlap = (2 * shared) / (a.subject.size + b.subject.size || 1);
  // When each has a word that the other lacks, they may be about different things: "use tabs", "do not use spaces".
  const diverging = shared < Math.min(a.subject.size, b.subject.size) ? 0.85 : 1;
  const covered = (shared + sharedCount(a.numbers, b.numbers)) / (b.subject.size + b.numbers.size || 1);

  const contradiction = FLOOR + CEILING * opposed * sameness(overlap * diverging);
  const entailment = FLOOR + (opposed === 0 ? CEILING * sameness(covered * diverging) : 0);
  return { contradiction, entailment, neutral: 1 - contradiction - entailment };
}
