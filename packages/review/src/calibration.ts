import type { Verdict } from "@fieldwork/ledger/verdicts";

interface Judged {
  score: number;
  isKept: boolean;
  weight: number;
}

/** A verdict counts half once this many more findings of its kind have been judged. */
const HALF_LIFE = 50;
/** With this many more rejections than accepts below a cut, the threshold goes half of the way to it. */
const CAUTION = 4;
/** However much was rejected, the top of the scale stays open. Otherwise no accept could bring the threshold down. */
const MOST_CLOSED = 0.6;
const STEP = 0.01;

/** The latest verdict on each scored finding of this kind in this field. */
export function judgedIn(verdicts: readonly Verdict[], field: string, kind: string): Judged[] {
  const latest = new Map<string, Judged>();
  for (const verdict of verdicts.toReversed().filter((each) => each.field === field)) {
    const [kept, weight] = [new Set(verdict.accepted), 0.5 ** (latest.size / HALF_LIFE)];
    for (const { id, score } of (verdict.scores ?? []).filter((each) => each.kind === kind && !latest.has(each.id)))
      latest.set(id, { score, isKept: kept.has(id), weight });
  }
  return [...latest.values()];
}

/**
 * The threshold that reviewers' verdicts on findings of this kind in this field call for. It moves towards the cut
 * that best parts what they rejected from what they kept. Nobody has seen a finding below `base`, so it stays above.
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
