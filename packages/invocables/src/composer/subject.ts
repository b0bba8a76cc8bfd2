import { type TermIndex, termsOf } from "@fieldwork/text";
import { type Phrase, phrasesIn } from "../binder/phrases.ts";
import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";

/** A second phrase is named when it has this share of the first one's merit. */
const RUNNER_UP = 0.6;

const titleTerms = memoised(({ label }: Note): string[] => termsOf(label));
const isTitled = (note: Note, terms: string[]): boolean => terms.every((term) => titleTerms(note).includes(term));
const dwellOn = (notes: Note[], key: string, terms: string[]): boolean =>
  notes.some((note) => isTitled(note, terms)) &&
  notes.filter((note) => phrasesIn(note).has(key)).length > notes.length / 2;

/**
 * The noun phrase or two that most of these parts dwell on and have in their titles, and the rest of the field least.
 * A part is its notes. Several dwell on a phrase only if most of them have it, and one has it in its title.
 */
export function commonSubject(parts: Note[][], index: TermIndex<Note>): string | undefined {
  const phrases = new Map<string, Omit<Phrase, "weight"> & { weights: number[] }>();
  for (const [at, notes] of parts.entries()) {
    for (const [key, { terms, isNoun, weight, spellings }] of notes.flatMap((note) => [...phrasesIn(note)])) {
      if (notes.length > 1 && !dwellOn(notes, key, terms)) continue;
      const phrase = phrases.get(key) ?? { terms, isNoun, weights: parts.map(() => 0), spellings: new Map() };
      phrases.set(key, phrase);
      phrase.isNoun ||= isNoun;
      phrase.weights[at] = (phrase.weights[at] ?? 0) + weight / notes.length;
      for (const [text, votes] of spellings) phrase.spellings.set(text, (phrase.spellings.get(text) ?? 0) + votes);
    }
  }
  const all = parts.flat();
  const [best, ...others] = [...phrases.values()]
    .flatMap(({ terms, isNoun, weights, spellings }) => {
      const share = weights.filter((weight) => weight > 0).length / parts.length;
      const titled = all.filter((note) => isTitled(note, terms)).length / all.length;
      if (!isNoun || (share <= 0.5 && (titled < 0.4 || all.length > parts.length))) return [];
      const rarity = terms.reduce((sum, term) => sum + index.rarity(term), 0);
      const [text = ""] = [...spellings].sort((a, b) => b[1] - a[1])[0] ?? [];
      return {
        text,
        terms,
        merit: (0.15 + titled) * share * rarity * weights.reduce((sum, weight) => sum + Math.log1p(weight), 0),
      };
    })
    .sort((a, b) => b.merit - a.merit);
  const next = others.find(
    ({ terms, merit }) => best && merit >= RUNNER_UP * best.merit && !terms.some((term) => best.terms.includes(term)),
  );
  return best && (next ? `${best.text} and ${next.text}` : best.text);
}
