import type { Verdict } from "@fieldwork/ledger/verdicts";

interface ScoredVerdict {
  score: number;
  isKept: boolean;
  weight: number;
}

/** A verdict's weight halves each time this many more findings of its kind have been judged. */
const HALF_LIFE = 50;
/** With this many more rejections than accepts below a cut, the threshold goes half of the way to it. */
const CAUTION = 4;
/** The most of the scale above `base` that the threshold may close. With none left open, no accept could bring it down. */
const MOST_CLOSED = 0.6;
const STEP = 0.01;

/** The latest verdict on each scored finding of this kind in this field. */
export function judgedIn(verdicts: readonly Verdict[], field: string, kind: string): ScoredVerdict[] {
  const latest = new Map<string, ScoredVerdict>();
  for (const verdict of verdicts.toReversed().filter((each) => each.field === field)) {
    const [kept, weight] = [new Set(verdict.accepted), 0.5 ** (latest.size / HALF_LIFE)];
    for (const { id, score } of (verdict.scores ?? []).filter((each) => each.kind === kind && !latest.has(each.id)))
      latest.set(id, { score, isKept: kept.has(id), weight });
  }
  return [...latest.values()];
}

/**
 * The threshold for findings of this kind in this field. It moves towards the score that best separates the rejected
 * from the kept. It never falls below `base`, since no reviewer has seen a finding there.
 */
export function calibrated(verdicts: readonly Verdict[], field: string, kind: string, base: number): number {
  const judged = judgedIn(verdicts, field, kind).sort((a, b) => a.score - b.score);
  let [gain, best] = [0, { gain: 0, cut: base }];
  for (const [at, { score, isKept, weight }] of judged.entries()) {
    gain += isKept ? -weight : weight;
    if (gain > best.gain && judged[at + 1]?.score !== score) best = { gain, cut: Math.max(base, score + STEP) };
  }
  const rise = ((best.cut - base) * best.gain) / (best.gain + CAUTION);
  return base + STEP * Math.floor(Math.min(rise, MOST_CLOSED * (1 - base)) / STEP);
}
