const MOST_ROUNDS = 15;
const BUDGET_MS = 3000;

export function middle(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median of the times that `work` gives in up to `most` rounds, and in as few as three when they are slow. */
export async function median(most: number, work: (round: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  const deadline = performance.now() + BUDGET_MS;
  while (times.length < Math.min(most, performance.now() < deadline ? MOST_ROUNDS : 3))
    times.push(await work(times.length));
  return middle(times);
}
