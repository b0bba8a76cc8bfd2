import { alphanumerics, type Change, type Chunk, lastSegment, memo } from "@fieldwork/core";

/** The share of words that an edited note must keep to count as the same note. */
const SIMILAR = 0.6;
const MIN_WORDS = 5;
/** Comparing every pair by words is quadratic, so past this only unedited notes are recognised. */
const MAX_PAIRS = 40_000;

/** Pairs chunks that went with chunks that came, where they say the same or nearly so. */
export function findRenames(removed: readonly Chunk[], added: readonly Chunk[]): Change<Chunk>[] {
  if (removed.length === 0 || added.length === 0) return [];
  const [gone, come] = [new Set(removed), new Set(added)];
  const pairs: Change<Chunk>[] = [];
  const pair = (before: Chunk, after: Chunk): void => {
    if (!gone.has(before) || !come.has(after)) return;
    gone.delete(before);
    come.delete(after);
    pairs.push({ before, after });
  };
  const content = ({ body, spec }: Chunk): string => JSON.stringify([body, spec]);
  for (const keyOf of [(chunk: Chunk): string => `${lastSegment(chunk.id)}\0${content(chunk)}`, content]) {
    const waiting = new Map<string, Chunk[]>();
    for (const chunk of come) if (Object.keys(chunk.body).length > 0) memo(waiting, keyOf(chunk), () => []).push(chunk);
    for (const chunk of gone) {
      const twin = waiting.get(keyOf(chunk))?.pop();
      if (twin) pair(chunk, twin);
    }
  }
  if (gone.size * come.size <= MAX_PAIRS) {
    const words = new Map(
      [...gone, ...come].map((chunk) => [chunk, new Set(alphanumerics(chunk.body.text?.toLowerCase() ?? ""))]),
    );
    const scored = [...gone].flatMap((before) =>
      [...come].map((after) => {
        const [a = new Set(), b = new Set()] = [words.get(before), words.get(after)];
        const shared = [...a].filter((word) => b.has(word)).length;
        return { before, after, score: shared < MIN_WORDS ? 0 : shared / (a.size + b.size - shared) };
      }),
    );
    for (const { before, after } of scored.filter(({ score }) => score >= SIMILAR).sort((a, b) => b.score - a.score))
      pair(before, after);
  }

  // A folder has no text to compare. It counts as renamed if a note moved from a removed folder to an added one.
  const [goneById, comeById] = [gone, come].map((chunks) => new Map([...chunks].map((chunk) => [chunk.id, chunk])));
  const folderOf = ({ id }: Chunk): string => id.slice(0, Math.max(id.lastIndexOf("/"), 0));
  for (const { before, after } of pairs) {
    const [from, to] = [goneById?.get(folderOf(before)), comeById?.get(folderOf(after))];
    if (from && to) pair(from, to);
  }
  return pairs;
}
