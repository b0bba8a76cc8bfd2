import type { Excerpt } from "./excerpts.ts";
import type { Links } from "./links.ts";

/** About 6,000 tokens. A larger cluster holds more pairs, and this is the most that an agent reads from one command. */
const CLUSTER_CHARS = 23_000;
/** What a request adds: the task and the reply's schema, a note's name, and the marks around an excerpt. */
const FRAME = { request: 2700, note: 60, excerpt: 14 };
/** What it is worth to read an excerpt at all, as its sentences and its code may disagree among themselves. */
const ALONE = { prose: 0.2, code: 2 };

const sizeOf = ({ text, under, code }: Excerpt): number =>
  code.reduce(
    (sum, { file, quote }) => sum + file.length + quote.length + FRAME.excerpt,
    text.length + under.length + FRAME.excerpt,
  );

const frameOf = ({ id, title }: Excerpt["note"]): number => FRAME.note + id.length + title.length;

/** What it takes to read these once. */
function charsFor(excerpts: Excerpt[]): number {
  const parts = [...excerpts.map(sizeOf), ...[...new Set(excerpts.map(({ note }) => note))].map(frameOf)];
  return parts.reduce((a, b) => a + b, 0) * (1 + FRAME.request / CLUSTER_CHARS);
}

/**
 * Chooses clusters that hold as much of the links' weight as `budget` characters allow. Each grows from
 * the excerpt with the most weight left, by whichever adds the most for its length. So an excerpt is in a second cluster
 * only to meet others than in its first. It uses up `links`.
 * Room is kept for each of `fresh` to be read once, which goes over the budget where notes are shorter than their names.
 */
export function clustersOf(fresh: ReadonlySet<Excerpt>, links: Links, budget: number): Excerpt[][] {
  const unread = new Set(fresh);
  const aloneOf = (excerpt: Excerpt): number =>
    unread.has(excerpt) ? ALONE[excerpt.code.length > 0 ? "code" : "prose"] : 0;
  const left = new Map<Excerpt, number>();
  for (const excerpt of fresh)
    left.set(
      excerpt,
      [...(links.get(excerpt)?.values() ?? [])].reduce((a, b) => a + b, 0),
    );

  function grow(room: number): { members: Excerpt[]; chars: number } {
    const [members, notes, gains] = [new Set<Excerpt>(), new Set<Excerpt["note"]>(), new Map<Excerpt, number>()];
    const costOf = (excerpt: Excerpt): number =>
      sizeOf(excerpt) + (notes.has(excerpt.note) ? 0 : frameOf(excerpt.note));
    const bestOf = (weights: Map<Excerpt, number>): Excerpt | undefined => {
      let [best, most]: [Excerpt | undefined, number] = [undefined, 1e-9];
      for (const [excerpt, weight] of weights) {
        const worth = (weight + aloneOf(excerpt)) / costOf(excerpt);
        if (worth > most && !members.has(excerpt)) [best, most] = [excerpt, worth];
      }
      return best;
    };
    for (let chars = 0; ; ) {
      const next = bestOf(gains) ?? bestOf(left);
      if (!next || (chars > 0 && chars + costOf(next) > room)) return { members: [...members], chars };
      chars += costOf(next);
      members.add(next);
      notes.add(next.note);
      unread.delete(next);
      gains.delete(next);
      for (const [other, weight] of links.get(next) ?? []) {
        if (!members.has(other)) {
          gains.set(other, (gains.get(other) ?? 0) + weight);
          continue;
        }
        for (const [from, to] of [
          [next, other],
          [other, next],
        ] as const) {
          links.get(from)?.delete(to);
          if (left.has(from)) left.set(from, (left.get(from) ?? 0) - weight);
        }
      }
    }
  }

  const clusters: Excerpt[][] = [];
  let room = Math.max(budget, CLUSTER_CHARS + FRAME.request);
  // Once what is unread would only just fit, nothing else is read.
  while (room - FRAME.request - charsFor([...unread]) > CLUSTER_CHARS / 4 || clusters.length === 0) {
    const spare = clusters.length === 0 ? Infinity : room - FRAME.request - charsFor([...unread]);
    const { members, chars } = grow(Math.min(CLUSTER_CHARS, spare));
    if (members.length === 0) break;
    clusters.push(members);
    room -= chars + FRAME.request;
  }
  for (const [excerpt, others] of links)
    for (const other of others.keys()) if (!unread.has(excerpt) || !unread.has(other)) others.delete(other);
  for (const excerpt of fresh) if (!unread.has(excerpt)) left.delete(excerpt);
  while (unread.size > 0) {
    const { members } = grow(CLUSTER_CHARS);
    for (const member of members) left.delete(member);
    clusters.push(members);
  }
  return clusters;
}
