const RIVALS = 5;
const WEIGHT = 1.5;

/**
 * The factor that turns an instruction's likenesses into scores. The runners-up show how alike it is to patterns by
 * chance, so a pattern that stands alone gains, and one of a crowd loses. The factor is 1 when their mean is `usual`.
 */
export function scaleAmong(likenesses: readonly number[], usual: number): number {
  const rivals = likenesses.toSorted((a, b) => b - a).slice(1, 1 + RIVALS);
  // A library that is too small to have them all counts as having weak ones.
  const absent = (usual / 2) * (RIVALS - rivals.length);
  const mean = rivals.reduce((sum, likeness) => sum + Math.max(likeness, 0), absent) / RIVALS;
  return 1 / (1 + WEIGHT * (mean - usual));
}
