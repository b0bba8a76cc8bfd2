import { memo, withoutWhitespace } from "@fieldwork/core";
import { outlineOf } from "@fieldwork/invocables/notes/passages";
import { termsOf } from "@fieldwork/text";

/** A word in more sentences than this tells none of them apart. */
const COMMON = 50;

interface Sentence {
  quote: string;
  terms: Set<string>;
}

/**
 * The sentence of each text that a person most likely means when they say that the two conflict: the pair that shares
 * the rarest words with each other and with `why`. What both texts say alike is no conflict.
 */
export function opposedSentences(texts: readonly string[], why = ""): [string, string] | undefined {
  const [ones = [], others = []] = texts.map((text, at): Sentence[] => {
    const opposite = withoutWhitespace(texts[1 - at] ?? "");
    return outlineOf(text)
      .passages.filter(({ quote }) => !opposite.includes(withoutWhitespace(quote)))
      .map(({ quote, text }) => ({ quote, terms: new Set(termsOf(text)) }));
  });
  const holders = new Map<string, Sentence[]>();
  for (const sentence of [...ones, ...others])
    for (const term of sentence.terms) memo(holders, term, () => []).push(sentence);
  const [told, isOther] = [new Set(termsOf(why)), new Set(others)];
  const rarity = (term: string): number =>
    Math.log(1 + (ones.length + others.length) / (holders.get(term)?.length ?? 1));
  const weight = ({ terms }: Sentence, among: ReadonlySet<string>): number =>
    [...terms].reduce((sum, term) => sum + (among.has(term) ? rarity(term) : 0), 0);
  const near = (terms: Iterable<string>): Sentence[] =>
    [...terms].flatMap((term) => ((holders.get(term)?.length ?? 0) > COMMON ? [] : (holders.get(term) ?? [])));

  const [first, second] = [ones[0], others[0]];
  let best = first && second && ones.length + others.length === 2 ? { one: first, other: second, score: 0 } : undefined;
  const named = near(told);
  for (const one of ones)
    for (const other of new Set([...near(one.terms), ...(weight(one, told) > 0 ? named : [])])) {
      if (!isOther.has(other)) continue;
      // Long sentences share more words by chance.
      const alike = weight(one, other.terms) / (one.terms.size + other.terms.size);
      const score = alike + weight(one, told) + weight(other, told);
      if (score > (best?.score ?? 0)) best = { one, other, score };
    }
  return best && [best.one.quote, best.other.quote];
}
