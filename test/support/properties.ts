const SCALE = Number(process.env.PROPERTY_SCALE ?? 0);

/**
 * fast-check's settings for one property: `count` cases from a fixed seed. `PROPERTY_SCALE=50` tries fifty times as
 * many from a new seed, which a failure prints.
 */
export const cases = (count: number) =>
  SCALE > 0 ? { numRuns: Math.ceil(count * SCALE) } : { numRuns: count, seed: 7 };

/** The same where a case takes seconds, so that shrinking a failure would take hours. */
export const slowCases = (count: number) => ({ ...cases(count), endOnFailure: true });
