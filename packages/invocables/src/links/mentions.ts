import { sentencesOf, type Word, wordSet, wordsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { isTitleOf, keyOf, type Names, speaksFor } from "./names.ts";
import { type Paragraph, paragraphsOf } from "./prose.ts";

/** Words in one note's running text that name another note, and that could be made a link as they stand. */
export interface Mention {
  from: Note;
  to: Note;
  /** The name that they match. */
  name: string;
  words: string;
  /** Where they start in the note's text. */
  start: number;
  /** Verbatim. */
  sentence: string;
  /** `citation`: it speaks of the note as a document. `word`: the same, by a name of one word. The others just use its name. */
  form: "citation" | "word" | "name" | "term";
}

const NAME_WORDS = 8;
const DOCUMENTS = wordSet("policy procedure guide guideline checklist runbook page doc documentation");
const POINTER = /\b(?:see|refer to|(?:described|explained|outlined|set out) in) (?:the |our )?[*_"“]*$/i;
const DEFINITE = /(?:\b(?:the|our)|\w['’]s) [*_"“]*$/i;
/** "ADR 12", "RFC-0003". */
const NUMBERED = /^[A-Z]{3}[ -]\d{1,4}$/;
/** Words of one line, with no markup among them. */
const PLAIN = /^[\p{L}\p{M}\p{N} ,.&'’-]+$/u;
/** What makes the words beside it a part of a path, a compound or some markup. */
const FUSED = { before: /[-_/.@#!\\&:$\0]$/, after: /^(?:[-_/.:][\p{L}\p{N}]|['’(\0])/u };

const isCapital = (word: Word | undefined): boolean => word?.term !== undefined && word.text !== word.lower;
const isDocument = (word: Word | undefined): boolean => word !== undefined && DOCUMENTS.has(keyOf(word));

/** How a paragraph uses the name in its words `first` to `last`. Undefined if they are no phrase of their own. */
function useOf(
  open: string,
  all: Word[],
  first: number,
  last: number,
): Pick<Mention, "start" | "words" | "form"> | undefined {
  /** The word at `at`, if only space parts it from the one before. */
  const next = (at: number): Word | undefined =>
    /^\s+$/.test(open.slice(all[at - 1]?.end, all[at]?.start)) ? all[at] : undefined;
  // "The expenses policy" names the note "Expenses".
  const end = !isDocument(all[last]) && isDocument(next(last + 1)) ? last + 1 : last;
  const [start, stop] = [all[first]?.start ?? 0, all[end]?.end ?? 0];
  const [words, lead] = [open.slice(start, stop), open.slice(Math.max(0, start - 30), start).replace(/\s+/g, " ")];
  if (!PLAIN.test(words) || FUSED.before.test(lead) || FUSED.after.test(open.slice(stop, stop + 2))) return undefined;

  const [name, before, after] = [all.slice(first, last + 1), next(first) && all[first - 1], next(end + 1)];
  const isCited =
    (end > first && isDocument(all[end]) && DEFINITE.test(lead) && !isCapital(after)) ||
    (POINTER.test(lead) && !after?.term && (end > first || isCapital(name[0])));
  const used = (form: Mention["form"]) => ({ start, words, form });
  if (NUMBERED.test(words)) return used("citation");
  // One word is the title of a page and an ordinary word too.
  if (name.filter(({ term }) => term).length < 2) return isCited ? used("word") : undefined;
  if (isCited) return used("citation");
  // A capital that opens a sentence shows nothing, and one beside the words shows a longer name.
  const isProper = before && name.every((word) => isCapital(word) || !word.term);
  if (isProper) return isCapital(before) || isCapital(after) ? undefined : used("name");
  // With "to", "if" or a leading participle, a title is a turn of speech.
  const isTerm = name.every(({ term }) => term) && !name[0]?.lower.endsWith("ing");
  return isTerm && !after?.term ? used("term") : undefined;
}

function sentenceAt({ written }: Paragraph, offset: number): string {
  let end = 0;
  for (const sentence of sentencesOf(written)) {
    end = written.indexOf(sentence, end) + sentence.length;
    if (end > offset) return sentence.replace(/^(?:[\s>]|[-*+] |\d{1,3}[.)] )+/, "");
  }
  return written.trim();
}

const readingOf = memoised(({ text }: Note) =>
  paragraphsOf(text).map((paragraph) => ({ paragraph, keys: wordsOf(paragraph.open).map(keyOf) })),
);

/** A quick test that every note with a citation passes. */
export const mayCite = memoised(
  ({ text }: Note): boolean =>
    /\b(?:see|refer|described|explained|outlined|set\s+out)\b/i.test(text) ||
    /\b[A-Z]{3}[ -]\d/.test(text) ||
    wordsOf(text).some(isDocument),
);

/** In the order of the text. Where names overlap, the longest counts. */
export function mentionsIn(from: Note, { owners, words: openings }: Names): Mention[] {
  const mentions: Mention[] = [];
  for (const { paragraph, keys } of readingOf(from)) {
    let words: Word[] | undefined;
    for (let first = 0; first < keys.length; first++) {
      let end = first;
      for (let level = openings.get(keys[end] ?? ""); level && end < first + NAME_WORDS; )
        level = level.get(keys[++end] ?? "");
      for (let last = end - 1; last >= first; last--) {
        const name = keys.slice(first, last + 1).join(" ");
        const to = owners.get(name);
        if (!to) continue;
        words ??= wordsOf(paragraph.open);
        const use = to === from || speaksFor(from, name) ? undefined : useOf(paragraph.open, words, first, last);
        // A file's name is short for the subject, and in plain words may mean anything.
        if (use && (use.form !== "term" || isTitleOf(to, name))) {
          const sentence = sentenceAt(paragraph, use.start);
          mentions.push({ from, to, name, sentence, ...use, start: paragraph.start + use.start });
        }
        first = last;
        break;
      }
    }
  }
  return mentions;
}
