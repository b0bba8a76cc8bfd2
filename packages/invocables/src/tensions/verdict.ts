import type { Judgement } from "@fieldwork/client";
import type { ModelClient } from "../field/models.ts";
import { bothWays } from "../notes/note.ts";
import { areRivals, isNarrower } from "./alignment.ts";
import type { Claim } from "./claims.ts";
import type { Dispute } from "./dispute.ts";
import { type Signs, signsOf } from "./signs.ts";
import { type Suspect, suspectOf } from "./suspects.ts";

/** Two claims to be judged, with how much closer they are to each other than to the rest of the field. */
export interface Candidate {
  claims: [Claim, Claim];
  lead: number;
}

/** A model's reading of two texts, both ways round. */
interface ModelScores {
  contradiction: number;
  /** The contradiction in the weaker direction. */
  mutual: number;
  entailment: number;
  /** The entailment in the weaker direction. */
  equivalence: number;
}

function readingOf(there: Judgement, back: Judgement): ModelScores {
  return {
    contradiction: Math.max(there.contradiction, back.contradiction),
    mutual: Math.min(there.contradiction, back.contradiction),
    entailment: Math.max(there.entailment, back.entailment),
    equivalence: Math.min(there.entailment, back.entailment),
  };
}

export async function read(pairs: [string, string][], models: ModelClient): Promise<ModelScores[] | undefined> {
  const judgements = await models.judge(pairs.flatMap((pair) => bothWays(...pair)).map(([a, b]) => ({ a, b })));
  return judgements?.flatMap((there, at) => {
    const back = judgements[at + 1];
    return at % 2 === 0 && back ? [readingOf(there, back)] : [];
  });
}

/** The wording alone shows one subject: one claim has no word that the other lacks, or next to none. */
export function isPlain({ alignment, score, kind }: Suspect): boolean {
  const { a, b, shared } = alignment;
  if (areRivals(alignment)) return false;
  if (kind === "product")
    return score === 1 || (shared >= 2 && a.own.length + b.own.length <= 1 && !isNarrower(a) && !isNarrower(b));
  if (kind === "choice") return score === 1;
  return shared >= 2 ? Math.min(a.own.length, b.own.length) === 0 && score >= 0.8 : score === 1;
}

/**
 * Evidence is in log odds. The weights follow a logistic regression on the tuning fields in `scripts/evaluate`.
 * An entailment model finds a contradiction in most look-alikes, so most signs speak against a tension.
 */
const WEIGHTS: [keyof Signs, number][] = [
  ["marked", 0.9],
  ["substituted", -1],
  ["otherObjects", -3.2],
  ["abilities", -2.6],
  ["otherSubjects", -2.6],
  ["strangers", -1.5],
  ["otherDeeds", -1.5],
  ["otherConditions", -1.4],
  ["specialCase", -3],
  ["remarks", -1],
  ["surrounded", -0.5],
  ["excess", -0.6],
  ["figuresAgree", -4],
  ["bans", -3],
  ["fragments", -2.4],
];
const PRIOR = -1.4;
/** Below this lead, two claims are members of a family rather than versions of one rule. */
const CLEAR_LEAD = 0.1;
/** The model is weak on figures, on products and on "must" against "may", so it has no veto over those. */
const WORDED = new Set<Suspect["kind"]>(["quantity", "force", "product"]);
const PLAINLY_WORDED = 1.5;

export const logOdds = (p: number): number => Math.log((p + 0.01) / (1.01 - p));
export const scoreOf = (evidence: number): number => 1 / (1 + Math.exp(-evidence / 2));

function evidenceIn({ contradiction, mutual, entailment }: ModelScores): number {
  // Entailment in one direction beside contradiction in the other shows one subject, as a ceiling under another does.
  return 0.2 * logOdds(contradiction) + 0.5 * logOdds(mutual) + entailment;
}

/** The most that a reading can add, given the contradiction in one direction. */
const hopeIn = (contradiction: number): number =>
  evidenceIn({ contradiction: 1, mutual: contradiction, entailment: 1 - contradiction, equivalence: 0 });

/** What is known before any model has judged. */
export function priorOf({ claims, lead }: Candidate): number {
  const signs = signsOf(...claims);
  const leadWeight = 6.3 * lead - (signs.marked ? 10 : 20) * Math.max(0, CLEAR_LEAD - lead);
  return WEIGHTS.reduce((sum, [sign, weight]) => sum + weight * signs[sign], PRIOR + leadWeight);
}

function plainSuspectIn({ claims }: Candidate): Suspect | undefined {
  const suspect = suspectOf(...claims);
  return suspect && isPlain(suspect) ? suspect : undefined;
}

/** The evidence below which no reading can bring it. */
function floorOf(candidate: Candidate): number {
  const [plain, { fragments, specialCase, bans }] = [plainSuspectIn(candidate), signsOf(...candidate.claims)];
  return plain && WORDED.has(plain.kind) && fragments + specialCase + bans === 0
    ? PLAINLY_WORDED * plain.score
    : -Infinity;
}

export const isHopeful = (candidate: Candidate): boolean =>
  Math.max(floorOf(candidate), priorOf(candidate) + hopeIn(1)) >= 0;

export function disputeOf({ claims }: Candidate, score: number): Dispute {
  const suspect = suspectOf(...claims);
  return suspect ? { ...suspect, score } : { claims, summary: "They settle the same matter differently", score };
}

/** The texts in sorted order, so that moving a note does not change what the model is asked. */
export function textsOf({ claims: [a, b] }: Candidate): [string, string] {
  return a.said < b.said ? [a.said, b.said] : [b.said, a.said];
}

/** Scores each candidate. The model reads a pair backwards only if that could still make it a tension. */
export async function judged(candidates: Candidate[], models: ModelClient): Promise<Dispute[]> {
  const legible = candidates.filter(({ claims }) => claims.every(({ isLegible }) => isLegible));
  const forwards = await models.judge(legible.map(textsOf).map(([a, b]) => ({ a, b })));
  const firsts = new Map(legible.map((candidate, at) => [candidate, forwards?.[at]]));
  const open = legible.filter((each) => priorOf(each) + hopeIn(firsts.get(each)?.contradiction ?? 0) >= 0);
  const backwards = await models.judge(open.map(textsOf).map(([b, a]) => ({ a, b })));
  const seconds = new Map(open.map((candidate, at) => [candidate, backwards?.[at]]));
  return candidates.map((candidate) => {
    const there = firsts.get(candidate);
    if (!there) return disputeOf(candidate, 0.8 * (plainSuspectIn(candidate)?.score ?? 0));
    const evidence = priorOf(candidate) + evidenceIn(readingOf(there, seconds.get(candidate) ?? there));
    return disputeOf(candidate, scoreOf(Math.max(floorOf(candidate), evidence)));
  });
}
