import { memo, withoutWhitespace } from "@fieldwork/core";
import { outlineOf } from "@fieldwork/invocables/notes/passages";
import { stemsOf } from "@fieldwork/text";

/** A word in more sentences than this tells none of them apart. */
const COMMON = 50;

interface Sentence {
  quote: string;
  stems: Set<string>;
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
      .map(({ quote, text }) => ({ quote, stems: new Set(stemsOf(text)) }));
  });
  const holders = new Map<string, Sentence[]>();
  for (const sentence of [...ones, ...others])
    for (const stem of sentence.stems) memo(holders, stem, () => []).push(sentence);
  const [told, isOther] = [new Set(stemsOf(why)), new Set(others)];
  const weight = ({ stems }: Sentence, among: ReadonlySet<string>): number =>
    [...stems].reduce((sum, stem) => sum + (among.has(stem) ? 1 / (holders.get(stem)?.length ?? 1) : 0), 0);
  const near = (stems: Iterable<string>): Sentence[] =>
    [...stems].flatMap((stem) => ((holders.get(stem)?.length ?? 0) > COMMON ? [] : (holders.get(stem) ?? [])));

  const [first, second] = [ones[0], others[0]];
  let best = first && second && ones.length + others.length === 2 ? { one: first, other: second, score: 0 } : undefined;
  const named = near(told);
  for (const one of ones)
    for (const other of new Set([...near(one.stems), ...(weight(one, told) > 0 ? named : [])])) {
      if (!isOther.has(other)) continue;
      // Long sentences share more words by chance.
      const alike = weight(one, other.stems) / Math.sqrt(one.stems.size + other.stems.size);
      const score = alike + weight(one, told) + weight(other, told);
      if (score > (best?.score ?? 0)) best = { one, other, score };
    }
  return best && [best.one.quote, best.other.quote];
}
