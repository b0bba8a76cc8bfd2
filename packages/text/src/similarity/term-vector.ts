/** One term of one index. */
export interface Term {
  text: string;
  /** Scratch space of the comparison in progress, and otherwise 0. */
  weight: number;
}

/** Weighted terms. Only vectors of one index can be compared. */
export interface TermVector {
  terms: Term[];
  weights: number[];
}

export const NO_TERMS: TermVector = { terms: [], weights: [] };

export function unitVector(terms: Term[], weights: number[]): TermVector {
  const length = Math.sqrt(weights.reduce((sum, weight) => sum + weight * weight, 0));
  return { terms, weights: weights.map((weight) => weight / length) };
}

/** The cosine of two vectors, and how many terms they share. */
export function overlap(a: TermVector, b: TermVector): { cosine: number; shared: number } {
  let [cosine, shared] = [0, 0];
  for (let at = 0; at < a.terms.length; at++) (a.terms[at] as Term).weight = a.weights[at] as number;
  for (let at = 0; at < b.terms.length; at++) {
    const { weight } = b.terms[at] as Term;
    cosine += weight * (b.weights[at] as number);
    if (weight !== 0) shared++;
  }
  for (const term of a.terms) term.weight = 0;
  return { cosine, shared };
}

export const cosine = (a: TermVector, b: TermVector): number => overlap(a, b).cosine;

export const hasTerm = ({ terms }: TermVector, text: string): boolean => terms.some((term) => term.text === text);

export function centreOf(vectors: TermVector[]): TermVector {
  const sum = new Map<Term, number>();
  for (const { terms, weights } of vectors)
    for (const [at, term] of terms.entries()) sum.set(term, (sum.get(term) ?? 0) + (weights[at] ?? 0));
  return unitVector([...sum.keys()], [...sum.values()]);
}
