/** Who is tied to whom. Every tie is listed at both its ends. */
export type Ties = ReadonlyMap<string, ReadonlySet<string>>;

const MOST_MEMBERS = 9;
/** The share of a group's pairs that must be tied. */
const DENSITY = 0.6;
/** A chunk with more ties than this is an index page, and joins no group. */
const HUB = 40;

export function tiesOf(pairs: Iterable<readonly [string, string]>): Ties {
  const ties = new Map<string, Set<string>>();
  for (const [a, b] of pairs) {
    if (a === b) continue;
    ties.set(a, (ties.get(a) ?? new Set<string>()).add(b));
    ties.set(b, (ties.get(b) ?? new Set<string>()).add(a));
  }
  return ties;
}

export function tiesInto(ties: Ties, id: string, group: readonly string[]): number {
  return group.filter((member) => ties.get(id)?.has(member)).length;
}

export function tiesWithin(ties: Ties, group: readonly string[]): number {
  return group.reduce((sum, id) => sum + tiesInto(ties, id, group), 0) / 2;
}

export const pairsIn = ({ length }: readonly unknown[]): number => (length * (length - 1)) / 2;

const neighboursOf = (ties: Ties, id: string, free: ReadonlySet<string>): string[] =>
  [...(ties.get(id) ?? [])].filter((other) => free.has(other) && (ties.get(other)?.size ?? 0) <= HUB).sort();

/** Takes in, one at a time, whichever free chunk is tied to most members, while the group stays dense. */
export function grown(ties: Ties, seed: readonly string[], free: ReadonlySet<string>): string[] {
  const group = [...seed];
  while (group.length < MOST_MEMBERS) {
    const [next] = [...new Set(group.flatMap((id) => neighboursOf(ties, id, free)))]
      .filter((id) => !group.includes(id))
      .map((id) => ({ id, count: tiesInto(ties, id, group) }))
      .sort((a, b) => b.count - a.count || (a.id < b.id ? -1 : 1));
    const larger = [...group, next?.id ?? ""];
    if (!next || next.count < Math.max(2, group.length / 2) || tiesWithin(ties, larger) < DENSITY * pairsIn(larger))
      break;
    group.push(next.id);
  }
  return group;
}

/** The dense groups that grow from a triangle on one of `seeds`, the best tied first. No two share a member. */
export function denseGroups(
  ties: Ties,
  seeds: readonly (readonly [string, string])[],
  among: Iterable<string>,
): string[][] {
  const free = new Set([...among].filter((id) => (ties.get(id)?.size ?? 0) <= HUB));
  const groupOn = (seed: readonly string[]): string[] =>
    seed.every((id) => free.has(id)) ? grown(ties, seed, free) : [];
  const ranked = seeds
    .map((seed) => ({ seed: seed.toSorted(), strength: tiesWithin(ties, groupOn(seed.toSorted())) }))
    .sort((a, b) => b.strength - a.strength || (a.seed.join() < b.seed.join() ? -1 : 1));
  return ranked.flatMap(({ seed }) => {
    const group = groupOn(seed);
    if (group.length < 3) return [];
    for (const id of group) free.delete(id);
    return [group.sort()];
  });
}
