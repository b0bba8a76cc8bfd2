import { hasTerm, type TermIndex, termsOf } from "@fieldwork/text";
import { memoisedPair } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { bodyOf } from "../notes/note-index.ts";
import { type Phrase, phrasesIn } from "./phrases.ts";

/** What two notes are both about. */
export interface Subject {
  text: string;
  terms: string[];
}

interface SharedPhrase extends Subject {
  weights: [number, number];
}

/** A second phrase is named when it has this share of the first one's merit. */
const RUNNER_UP = 0.75;

function spellingOf(x: Phrase, y: Phrase): string {
  const votes = (spelling: string): number => (x.spellings.get(spelling) ?? 0) + (y.spellings.get(spelling) ?? 0);
  return [...x.spellings.keys(), ...y.spellings.keys()].reduce((best, next) =>
    votes(next) > votes(best) ? next : best,
  );
}

const sharedBy = memoisedPair((a: Note, b: Note): SharedPhrase[] =>
  [...phrasesIn(a)].flatMap(([key, x]): SharedPhrase[] => {
    const y = phrasesIn(b).get(key);
    return y && (x.isNoun || y.isNoun)
      ? [{ text: spellingOf(x, y), terms: x.terms, weights: [x.weight, y.weight] }]
      : [];
  }),
);

/** With no noun phrase in common, the rarest common word will do, in its fullest form: "indentation", not "indent". */
function sharedWord(a: Note, b: Note, index: TermIndex<Note>): Subject | undefined {
  const isShared = (term: string): boolean => [a, b].every((note) => hasTerm(index.vectorOf(note), term));
  return (`${bodyOf(a)} ${bodyOf(b)}`.match(/\p{L}{2,40}(?:-\p{L}{2,40}){0,2}/gu) ?? [])
    .map((text) => ({
      text: text.replace(/^\p{Lu}(?=\p{Ll})/u, (initial) => initial.toLowerCase()),
      terms: termsOf(text),
    }))
    .filter(({ terms }) => terms.length > 0 && terms.every(isShared))
    .map((word) => ({ ...word, merit: word.text.length * index.rarity(word.terms[0] ?? "") }))
    .sort((x, y) => y.merit - x.merit)[0];
}

/** The noun phrase or two that both notes dwell on most, and that the rest of the field uses least. */
export function subjectOf(a: Note, b: Note, index: TermIndex<Note>): Subject | undefined {
  const [best, ...others] = sharedBy(a, b)
    .map(({ text, terms, weights: [x, y] }) => {
      const rarity = terms.reduce((sum, term) => sum + index.rarity(term), 0);
      return { text, terms, merit: rarity * Math.log1p(x) * Math.log1p(y) };
    })
    .sort((x, y) => y.merit - x.merit);
  if (!best) return sharedWord(a, b, index);
  const next = others.find(
    ({ terms, merit }) => merit >= RUNNER_UP * best.merit && !terms.some((term) => best.terms.includes(term)),
  );
  return next ? { text: `${best.text} and ${next.text}`, terms: [...best.terms, ...next.terms] } : best;
}

/**
 * Whether one note dwells on something that the other mentions more than once, and that is not all over the field.
 * Long notes with no such thing share only a turn of phrase.
 */
export function shareSubject(a: Note, b: Note, index: TermIndex<Note>): boolean {
  return sharedBy(a, b).some(
    ({ terms, weights }) =>
      Math.min(...weights) >= 2 && Math.max(...weights) >= 4 && terms.some((term) => index.rarity(term) >= 1.3),
  );
}
