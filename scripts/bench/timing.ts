export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function middle(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median time of `rounds` calls, in milliseconds. */
export async function median(rounds: number, work: (round: number) => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) times.push(await time(() => work(round)));
  return middle(times);
}

/** Counts rounds: `least` of them, and then more while there is time, up to `most`. */
export function* rounds(least: number, most: number, budgetMs: number): Generator<number> {
  const deadline = performance.now() + budgetMs;
  for (let round = 0; round < least || (round < most && performance.now() < deadline); round++) yield round;
}
