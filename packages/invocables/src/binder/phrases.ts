import { termsIn, type Word, wordSet, wordsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import { type Note, topicOf } from "../notes/note.ts";
import { centralIn } from "../notes/rulings.ts";

/** Up to three words that may name a thing, with how one note uses them. */
export interface Phrase {
  terms: string[];
  /** The ways in which it is written, each with how well it would read in a why. */
  spellings: Map<string, number>;
  /** How much the note dwells on it: 1 for each passing mention. */
  weight: number;
  /** Somewhere it ends a noun phrase. */
  isNoun: boolean;
}

interface Run {
  /** The word before it. */
  before: string;
  words: Word[];
}

const PHRASE_WORDS = 3;
const PASSAGES_READ = 200;
const WEIGHT = { title: 4, central: 3, other: 1 };
const BEFORE_NOUN = wordSet(`a an the all any every each our their its your this these those both some no one two three
  of for in on at from with by into per about behind through use uses using`);
const BEFORE_VERB = wordSet("we you they it to must shall should will would may can not never always be been");
/** Words that could be in a note on anything. */
const VAGUE =
  wordSet(`use uses used using new old current existing able need needs way ways thing things time times part
  number work make change changes decision option approach case example first second main different separate single
  keep kept run runs add remove move default day days week month year hour hours minute minutes
  mondays tuesdays wednesdays thursdays fridays monday tuesday wednesday thursday friday`);
const NO_NOUN = /^\p{Ll}.{2,}(?:[^e]ed|[^p]ly|ible|ous)$/u;

const opensCompound = (text: string, { end }: Word): boolean => /^-\p{L}/u.test(text.slice(end, end + 2));

/** The runs of adjacent content words in a text. */
function runsIn(text: string): Run[] {
  const runs: Run[] = [];
  const all = wordsOf(text);
  all.forEach((word, at) => {
    const previous = all[at - 1];
    // "On" is a function word, but not in "on-call".
    const isContent = (word.term && !VAGUE.has(word.lower) && !NO_NOUN.test(word.lower)) || opensCompound(text, word);
    if (
      !isContent ||
      (BEFORE_VERB.has(previous?.lower ?? "") && word.text === word.lower && text[word.start - 1] !== "-")
    )
      return;
    const run = runs.at(-1);
    const isAdjacent = previous && /^[ _/-]?$/.test(text.slice(previous.end, word.start));
    if (run && isAdjacent && run.words.at(-1) === previous) run.words.push(word);
    else runs.push({ before: previous?.lower ?? "", words: [word] });
  });
  return runs;
}

function read(phrases: Map<string, Phrase>, text: string, weight: number): void {
  for (const { before, words } of runsIn(text)) {
    for (const [from, first] of words.entries()) {
      for (const [more, last] of words.slice(from, from + PHRASE_WORDS).entries()) {
        const isCut = opensCompound(text, last) || (from > 0 && !words[from - 1]?.term);
        // What follows a plural is its verb: "deploys happen".
        const isVerb =
          /^\p{L}\p{Ll}+[^isu]s$/u.test(words[from + more - 1]?.text ?? "") &&
          /^\p{Ll}+[^s]$/u.test(last.text) &&
          last === words.at(-1) &&
          before === "";
        if (!last.term || isCut || isVerb) continue;
        const span = words.slice(from, from + more + 1);
        const key = span.map(({ term, lower }) => term ?? lower).join(" ");
        const phrase = phrases.get(key) ?? { terms: termsIn(span), spellings: new Map(), weight: 0, isNoun: false };
        phrases.set(key, phrase);
        const isName = last.start > 0 && weight !== WEIGHT.title && last.text !== last.lower;
        const isWhole = last === words.at(-1) && (before === "" || BEFORE_NOUN.has(before) || words.length > 1);
        phrase.weight += weight;
        phrase.isNoun ||= isName || isWhole;

        // A capital that opens a sentence or stands in a title says nothing about the word.
        const isPlaced = first.start === 0 || weight === WEIGHT.title;
        const written = text.slice(first.start, last.end);
        const bare = isPlaced ? written.replace(/\b\p{Lu}\p{Ll}+\b/gu, (word) => word.toLowerCase()) : written;
        const isPlural = /[^s]s$/.test(written);
        const isCounted = from === 0 && isWhole && !isName && !isPlural && /^(?:the|an?|every|each)$/.test(before);
        const spelling = isCounted ? `the ${bare}` : bare;
        const isCode = /[_/]/.test(written) || /[_/-]/.test(text[first.start - 1] ?? "");
        const vote = (isPlaced || isCode ? 0.05 : 1) * (isWhole ? 1 : 0.3) * (isPlural ? 8 : 1);
        phrase.spellings.set(spelling, (phrase.spellings.get(spelling) ?? 0) + vote);
      }
    }
  }
}

export const phrasesIn = memoised((note: Note): ReadonlyMap<string, Phrase> => {
  const phrases = new Map<string, Phrase>();
  read(phrases, topicOf(note), WEIGHT.title);
  for (const passage of note.passages.slice(0, PASSAGES_READ))
    read(phrases, passage.text, centralIn(note).includes(passage) ? WEIGHT.central : WEIGHT.other);
  return phrases;
});
