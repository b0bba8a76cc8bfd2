import { dot } from "@fieldwork/client";
import { cosine, isLatin, Rankings, TermIndex, termsOf } from "@fieldwork/text";
import type { ModelClient } from "../../field/models.ts";
import type { Excerpt } from "./excerpts.ts";

/** For each excerpt, how much is gained by reading it beside each other one. */
export type Links = Map<Excerpt, Map<Excerpt, number>>;

interface Sentence {
  excerpt: Excerpt;
  text: string;
  section: unknown;
}

const NEIGHBOURS = 20;
/** Embedding and comparing this many sentences takes about a minute. Past it, shared words must do. */
const MOST_EMBEDDED = 6000;
const WORDING = 0.5;
/** The paragraphs of one section resemble each other and seldom conflict, but each helps to understand the next. */
const NEXT_TO = 0.5;

export function link(links: Links, a: Excerpt, b: Excerpt, weight: number): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    const own = links.get(from) ?? new Map<Excerpt, number>();
    links.set(from, own.set(to, (own.get(to) ?? 0) + weight));
  }
}

/**
 * Links each of the `fresh` excerpts with those that hold the nearest sentences to its own, by meaning and by words.
 * The other side of a conflict is most often the very nearest, so a link's weight falls with its rank.
 */
export async function linksOf(excerpts: Excerpt[], fresh: ReadonlySet<Excerpt>, models: ModelClient): Promise<Links> {
  const sentences = excerpts.flatMap((excerpt) =>
    excerpt.passages.map(({ text, headings }): Sentence => ({ excerpt, text, section: headings })),
  );
  const termsIn = ({ excerpt, text }: Sentence): string[] =>
    termsOf(`${text} ${text} ${excerpt.note.label} ${excerpt.under}`);
  const index = new TermIndex({
    termsOf: termsIn,
    neighbours: 2 * NEIGHBOURS,
    ownerOf: ({ section }) => section,
  }).update(sentences);
  const embedded =
    sentences.length <= MOST_EMBEDDED ? await models.embed(sentences.map(({ text }) => text)) : undefined;
  const vectors = sentences.map(({ text }, at) => (isLatin(text) ? embedded?.[at] : undefined));
  const positions = new Map(sentences.map((sentence, at) => [sentence, at]));
  const asking = sentences.filter(({ excerpt }) => fresh.has(excerpt));
  const closest = new Rankings(2 * NEIGHBOURS, (one, other) => one < other).reserve(1);

  const links: Links = new Map();
  for (const sentence of asking) {
    const vector = vectors[positions.get(sentence) ?? 0];
    closest.clear(0);
    if (vector)
      sentences.forEach(({ section }, at) => {
        if (section !== sentence.section) closest.offer(0, at, dot(vector, vectors[at]));
      });
    const candidates = new Set([
      ...index.nearest(termsIn(sentence), sentence.section).map(({ doc }) => doc),
      ...Array.from(closest.others.subarray(0, closest.end(0)), (at) => sentences[at] as Sentence),
    ]);
    const nearest = [...candidates]
      .map((other) => {
        const wording = cosine(index.vectorOf(sentence), index.vectorOf(other));
        return {
          other,
          score: WORDING * wording + (vector ? dot(vector, vectors[positions.get(other) ?? 0]) : wording),
        };
      })
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    for (const [rank, { other, score }] of nearest.slice(0, NEIGHBOURS).entries())
      link(links, sentence.excerpt, other.excerpt, score / (rank + 1));
  }
  excerpts.forEach((excerpt, at) => {
    const next = excerpts[at + 1];
    if (next && next.passages[0]?.headings === excerpt.passages[0]?.headings && (fresh.has(excerpt) || fresh.has(next)))
      link(links, excerpt, next, NEXT_TO);
  });
  return links;
}
