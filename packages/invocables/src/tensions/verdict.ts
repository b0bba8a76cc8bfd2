import type { Judgement } from "@fieldwork/client";
import { isLatin } from "@fieldwork/text";
import { strongest } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { bothWays } from "../notes/note.ts";
import type { Candidate } from "./candidates.ts";
import { type Conflict, SURE } from "./conflict.ts";
import { contrastOf, type Signs } from "./signs.ts";

/** For each pair of texts, the contradiction in its weaker direction. */
export async function mutualContradictions(
  pairs: [string, string][],
  models: ModelClient,
): Promise<number[] | undefined> {
  const judgements = await models.judge(pairs.flatMap((pair) => bothWays(...pair)).map(([a, b]) => ({ a, b })));
  return (
    judgements &&
    pairs.map((_, at) => Math.min(...judgements.slice(2 * at, 2 * at + 2).map(({ contradiction }) => contradiction)))
  );
}

export const logOdds = (p: number): number => Math.log((p + 0.01) / (1.01 - p));

/**
 * Evidence is in log odds. The first weights are a logistic regression's, on the tuning half of `scripts/evaluate`. From
 * `strangers` on, they stand for ways in which two facts can both hold, where an entailment model sees a contradiction all the same.
 */
const WEIGHTS: [keyof Signs, number][] = [
  ["differs", 0.7],
  ["inValue", 1.4],
  ["covered", 0.8],
  ["coveredBoth", 1.4],
  ["narrower", -0.4],
  ["subjects", -0.6],
  ["conditions", -0.4],
  ["apart", -0.8],
  ["dependent", -2.3],
  ["surrounded", -0.8],
  ["strangers", -7],
  ["kinds", -5],
  ["objects", -5],
  ["alike", -3],
  ["specialCase", -8],
  ["leaning", -8],
  ["siblings", -9],
  ["figuresAgree", -6],
];
/** Look-alikes count against a pair only so far, or they would hide one that is beyond doubt. */
const MOST_CROWD = 0.7;
/** The judge is slow, and reads no pair that has less than this for it. */
const LEAST_PRIOR = -2.7;
/** Taking sentences apart is most of the time of a large field, so only the closest pairs are, and all near copies. */
const PARSED = { least: 4000, forEachJudged: 4, nearCopy: 0.7 };
const CANDIDATES_PER_CLAIM = 4;

/** What the two claims' words alone say, before either is taken apart. */
const closenessOf = ({ wording, crowd }: Candidate): number => -2.6 + 3.6 * wording - 7.8 * Math.min(crowd, MOST_CROWD);

function priorOf(candidate: Candidate): number {
  const { signs } = contrastOf(...candidate.claims);
  // Two sentences are nearly always two facts if neither can be read alone, or if running prose names no difference.
  if (signs.dependent === 1 || (signs.surrounded === 1 && !signs.differs)) return -Infinity;
  return WEIGHTS.reduce((sum, [sign, weight]) => sum + weight * signs[sign], closenessOf(candidate));
}

/** The most promising candidates. Ties go by the texts, so that moving notes brings no other pair before the model. */
export function shortlist(candidates: Candidate[], total: number): Candidate[] {
  const textOf = ({ claims: [a, b] }: Candidate): string => `${a.said}\n${b.said}`;
  const closeness = Float64Array.from(candidates, closenessOf).sort();
  const least = closeness.at(-(PARSED.least + PARSED.forEachJudged * total)) ?? -Infinity;
  const ranked = candidates
    .filter((candidate) => closenessOf(candidate) >= least || candidate.wording >= PARSED.nearCopy)
    .map((candidate) => ({
      ...candidate,
      score: contrastOf(...candidate.claims).isPlain ? Number.MAX_VALUE : priorOf(candidate),
    }))
    .filter(({ score }) => score >= LEAST_PRIOR)
    .sort((x, y) => (textOf(x) < textOf(y) ? -1 : Number(textOf(x) > textOf(y))));
  return strongest(ranked, { total, each: CANDIDATES_PER_CLAIM }, ({ claims }) => claims);
}

/**
 * What the judge is asked of a pair, in turn: both ways round, and then both ways with the difference taken out. Two
 * claims about one thing then say the same, and two about different things still do not.
 */
function questionsOn({ claims: [a, b] }: Candidate): [string, string][] {
  const reconciled = contrastOf(a, b).difference?.reconciled;
  return [...bothWays(a.said, b.said), ...(reconciled ? bothWays(...reconciled) : [])];
}

/** An answer that is still missing counts as the best that it could be. */
function evidenceFor(candidate: Candidate, [there, back, ...reconciled]: Judgement[]): number {
  const [one, other] = [there?.contradiction ?? 1, back?.contradiction ?? 1];
  const sameness = Math.max(reconciled[0]?.entailment ?? 1, reconciled[1]?.entailment ?? 1);
  const ifReconciled = contrastOf(...candidate.claims).difference ? 0.25 * logOdds(sameness) : 0;
  return (
    0.4 * priorOf(candidate) -
    0.8 +
    0.15 * logOdds(Math.max(one, other)) +
    0.35 * logOdds(Math.min(one, other)) +
    ifReconciled
  );
}

/** Scores each candidate. The judge is asked no more about one that can no longer be a tension. */
export async function judged(candidates: Candidate[], models: ModelClient): Promise<Conflict[]> {
  const answers = new Map(candidates.map((candidate): [Candidate, Judgement[]] => [candidate, []]));
  let open = candidates.filter(
    ({ claims }) => !contrastOf(...claims).isPlain && claims.every(({ said }) => isLatin(said)),
  );
  for (let turn = 0; open.length > 0; turn++) {
    const given = await models.judge(
      open.flatMap((each) => questionsOn(each).slice(turn, turn + 1)).map(([a, b]) => ({ a, b })),
    );
    open = open.filter((candidate, at) => {
      const known = answers.get(candidate) ?? [];
      return given?.[at] && known.push(given[at]) < questionsOn(candidate).length && evidenceFor(candidate, known) >= 0;
    });
  }
  return [...answers].map(([candidate, known]) => {
    const { difference, isPlain } = contrastOf(...candidate.claims);
    const score = isPlain ? SURE : known.length > 0 ? 1 / (1 + Math.exp(-evidenceFor(candidate, known))) : 0;
    return { sides: candidate.claims, why: difference?.why ?? "They settle the same matter differently", score };
  });
}
