import type { Judgement } from "@fieldwork/client";
import type { Models } from "../field/models.ts";
import { isLatin } from "../text/words.ts";
import { areRivals, isNarrower, substitutes } from "./alignment.ts";
import type { Suspect } from "./suspects.ts";

/** A model's reading of two texts, both ways round. */
interface Reading {
  contradiction: number;
  /** The contradiction in the weaker direction. */
  mutual: number;
  entailment: number;
  /** The entailment in the weaker direction. */
  equivalence: number;
}

function readingOf(there: Judgement, back: Judgement): Reading {
  return {
    contradiction: Math.max(there.contradiction, back.contradiction),
    mutual: Math.min(there.contradiction, back.contradiction),
    entailment: Math.max(there.entailment, back.entailment),
    equivalence: Math.min(there.entailment, back.entailment),
  };
}

export async function read(pairs: [string, string][], models: Models): Promise<Reading[] | undefined> {
  const judgements = await models.judge(
    pairs.flatMap(([a, b]) => [
      { a, b },
      { a: b, b: a },
    ]),
  );
  return judgements?.flatMap((there, at) => {
    const back = judgements[at + 1];
    return at % 2 === 0 && back ? [readingOf(there, back)] : [];
  });
}

/** The wording alone shows one subject: one claim has no word that the other lacks, or next to none. */
function isPlain({ alignment, score, kind }: Suspect): boolean {
  const { a, b, shared } = alignment;
  if (areRivals(alignment)) return false;
  if (kind === "product")
    return score === 1 || (shared >= 2 && a.own.length + b.own.length <= 1 && !isNarrower(a) && !isNarrower(b));
  if (kind === "choice") return score === 1;
  return shared >= 2 ? Math.min(a.own.length, b.own.length) === 0 && score >= 0.8 : score === 1;
}

/**
 * A small entailment model calls almost any two look-alike sentences a contradiction, so that verdict alone is worth
 * little. What tells is that the contradiction goes away when the one named difference is mended.
 */
function confidenceIn(suspect: Suspect, stated: Reading, mended: Reading | undefined): number {
  const { kind, score, alignment } = suspect;
  // The model is weak on figures, on products and on "must" against "may", so it has no veto over those.
  const isWorded = kind === "quantity" || kind === "force" || kind === "exclusion" || kind === "product";
  if (isPlain(suspect) && (isWorded || (kind === "choice" ? stated.mutual : stated.contradiction) >= 0.5)) {
    return 0.6 * score + 0.2 + 0.2 * stated.contradiction;
  }
  if (!mended) return !areRivals(alignment) && score >= 0.8 && stated.mutual >= 0.9 ? 0.8 * score : 0;
  if ((stated.contradiction < 0.8 && kind !== "force") || mended.contradiction > 0.3) return 0;
  if (kind === "choice" && (stated.mutual < 0.8 || areRivals(alignment))) return 0;
  const overlap = Math.min(alignment.a.covered, alignment.b.covered);
  // Two long sentences that each add a detail entail nothing, so there the shared wording has to show the subject.
  const addsDetail = !areRivals(alignment) && !substitutes(alignment) && alignment.shared >= 4 && overlap >= 0.5;
  // A word put in another's place must mean the same, not merely follow from it.
  const agreement = substitutes(alignment) ? mended.equivalence : mended.entailment;
  const isSameSubject = (agreement >= 0.6 && overlap >= 0.25) || (addsDetail && kind !== "choice");
  return isSameSubject && score >= 0.6 && alignment.shared >= 2 ? 0.5 * score + 0.2 + 0.25 * mended.entailment : 0;
}

/** Keeps the suspects that are about one subject, each with the confidence as its score. */
export async function judged(suspects: Suspect[], models: Models): Promise<Suspect[]> {
  const textsOf = (suspect: Suspect): [string, string] => [
    suspect.alignment.a.claim.text,
    suspect.alignment.b.claim.text,
  ];
  const legible = suspects.filter((suspect) => textsOf(suspect).every(isLatin));
  const mendable = legible.flatMap((suspect) => (suspect.mended ? [{ suspect, texts: suspect.mended }] : []));
  const readings = await read([...legible.map(textsOf), ...mendable.map(({ texts }) => texts)], models);
  const stated = new Map(legible.map((suspect, at) => [suspect, readings?.[at]]));
  const mended = new Map(mendable.map(({ suspect }, at) => [suspect, readings?.[legible.length + at]]));
  return suspects.flatMap((suspect) => {
    const reading = stated.get(suspect);
    const unaided = isPlain(suspect) ? 0.8 * suspect.score : 0;
    const score = reading ? confidenceIn(suspect, reading, mended.get(suspect)) : unaided;
    return score > 0 ? [{ ...suspect, score }] : [];
  });
}
