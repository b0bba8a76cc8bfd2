import { codeIn, isInCode, type Line } from "../documents/document.ts";
import { isInAddress } from "../documents/links.ts";
import type { TermChange, TermMatch } from "../history/replacements.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { isCompound, isFigure, isFiller, isIdentifier, patternOf, splitWords, squashed } from "../words.ts";

/** What kind of term was replaced. Ordinary prose has none of these forms, since it is reworded all the time. */
type Form = "figure" | "name" | "code word" | "title";

/** What the repository says today of the words that a step replaced. */
export interface TermUsage {
  /** How many lines still have them, in the code and in the other documents that the step changed them in. */
  survivors(words: string): number;
  /** Somebody has written them in a document since. */
  isWrittenSince(words: string): boolean;
}

/** A step that makes one replacement in so many documents has changed the project's vocabulary. */
const SWEEP = 3;

const filesOf = ({ places }: TermChange): string[] => [...new Set(places.map(({ edit }) => edit.file))];
const documentsOf = (replacement: TermChange): number =>
  filesOf(replacement).filter((file) => roleOf(file) === "document").length;
const isInSource = (replacement: TermChange): boolean =>
  filesOf(replacement).some((file) => roleOf(file) === "source" && !isSample(file));
const sharedBy = ({ context }: TermMatch): number => context.length + context.filter(isCompound).length / 2;
const wasInAddress = ({ edit: { before }, replacement }: TermMatch): boolean =>
  /:\/\/[^\s)]*$/.test(before.slice(0, before.indexOf(replacement.old)));
const isFigures = (text: string): boolean =>
  splitWords(text).some(isFigure) && splitWords(text).every((word) => isFigure(word) || isFiller(word));
const longestPartOf = (text: string): string => text.split(/\s+/).sort((a, b) => b.length - a.length)[0] ?? text;
const isTitle = (text: string): boolean => splitWords(text).every((word) => /^[A-Z]/.test(word) || isFiller(word));

function formOf(line: Line, match: TermMatch): Form | undefined {
  const { old, next } = match.replacement;
  const [before, words] = [line.text.slice(0, match.start), splitWords(old)];
  // Code blocks also hold sentences: comments, and the help that a program prints.
  const isComment =
    /(?:^|\s)(?:#|\/\/) |(?:\s\p{L}+){3} $/u.test(before) && (line.kind === "code" || before.includes("# "));
  const isCode = (isInCode(line, match) && !isComment) || line.kind === "front-matter" || /\{[{%][^}]*$/.test(before);
  const plain = (text: string): string => text.toLowerCase().replace(/^[v0](?=\d)|:00|(?<=\d) ?[ap]m$/g, "");
  if (plain(old) === plain(next) || (!isCode && squashed(old) === squashed(next))) return undefined;
  // An element of a page's own HTML is layout, which each page chooses for itself.
  if (!isCode && /<\/?$/.test(before) && /^[a-z][a-z\d]*$/.test(old)) return undefined;
  // The number of a step or a heading says only where it stands.
  if (isFigures(old))
    return /(?:^\W*|[,:;] )(?:step )?$/i.test(before) && /^[.):]\W*\w/.test(line.text.slice(match.end))
      ? undefined
      : "figure";
  const isName = (word: string): boolean => isIdentifier(word) || /\d/.test(word) || (isCode && isCompound(word));
  // In prose, a name among other words that changed is part of a rewording.
  if (isCode ? words.some(isName) : words.every(isName) && splitWords(next).some(isName)) return "name";
  if (isCode || (line.number === line.section?.line && /\w[(.]\w/.test(line.text))) return "code word";
  return isTitle(old) && isTitle(next) ? "title" : undefined;
}

/** Whether a recent replacement makes a line stale: it was thorough, and the line is about the same thing. */
export function recentChangeApplies(line: Line, match: TermMatch, { survivors }: TermUsage): boolean {
  const { replacement, edit, phrase, isTied, isEnclosed } = match;
  const { old, places } = replacement;
  const form = formOf(line, match);
  const [before, after] = [line.text.slice(0, match.start), line.text.slice(match.end)];
  const [times, shared] = [places.length, sharedBy(match)];
  // All of a code span, as in `.protocol` or `/plan`, is a name however plain its word is.
  const isWholeSpan = /`[./]?$/.test(before) && /^(?:\(\))?`/.test(after);
  const isTelling = form === "name" || isEnclosed || (isWholeSpan && isTied);
  const isGone = (): boolean => survivors(old) === 0;
  const isPhraseMostlyGone = (): boolean =>
    survivors(phrase) <= places.filter((place) => patternOf(phrase).test(place.edit.before)).length / 2;

  if (!form) return false;
  // Tests and examples show that a name has changed, but their other changes say nothing about the product.
  if (!documentsOf(replacement) && !isInSource(replacement))
    return form !== "figure" && isTelling && times > 1 && isGone();
  if (form === "figure")
    return shared >= (times > 1 || old.length > 2 ? 1 : 2) + Number(line.kind === "code") && survivors(phrase) === 0;
  if (form === "title")
    return times > 1
      ? shared + splitWords(old).length >= 2 && isPhraseMostlyGone()
      : shared + splitWords(old).length >= 3 && isGone();
  // A part of another site's address means something only in that address.
  if (wasInAddress(match) && shared < 2) return false;
  if (
    (isTelling ||
      (times > 1 && (isWholeSpan || isInSource(replacement))) ||
      shared > 0 ||
      edit.before === line.text.trim()) &&
    isGone()
  )
    return true;
  // A plain word in code is a local variable, unless it is a member, a string or a keyword argument.
  if (
    roleOf(edit.file) !== "document" &&
    form === "code word" &&
    !isEnclosed &&
    !/[./@]$/.test(before) &&
    !/^[=(]/.test(after)
  )
    return false;
  // A renamed name often lives on for a while, in a few lines that keep old callers working.
  if (times >= 3 && (form === "name" ? survivors(old) <= times / 2 : isWholeSpan && survivors(old) <= times))
    return true;
  const signs = shared + Number(isTelling) + Number(isTied) / 2 + Number(times > 1) + Number(times > 4) / 2;
  return signs >= (isWholeSpan && survivors(phrase) === 0 ? 1.5 : 2) && isPhraseMostlyGone();
}

/**
 * Whether a replacement can still make a line stale long afterwards: a figure in prose, a sweep, or a rename in code
 * and docs at once.
 */
export function isLasting(replacement: TermChange): boolean {
  const { old, next, places } = replacement;
  if (places.length === 1 && !/\d/.test(old)) return false;
  const documents = documentsOf(replacement);
  if (isFigures(old)) return documents > 0 && /\d/.test(old) && !/\b(?:19|20)\d\d\b|\d\.\d+\.\d/.test(old);
  // A year or a version moves on in one place and stays right in another.
  if (
    old.length < 5 ||
    old.startsWith("--") ||
    old.replace(/\d/g, "") === next.replace(/\d/g, "") ||
    /\d\.\d/.test(old)
  )
    return false;
  return documents >= SWEEP || (documents > 0 && isInSource(replacement));
}

/** The lines in which an old replacement can matter: a figure in plain prose, and anything else in code. Most are neither. */
export function reachOf({ old }: TermChange): (line: Line) => boolean {
  return isFigures(old)
    ? ({ kind, text }) => kind !== "code" && !/[<|#]/.test(text)
    : (line) => codeIn(line).length > 0;
}

/** Whether an old, lasting replacement makes a line in its reach stale. The old words must have gone out of use altogether. */
export function oldChangeApplies(line: Line, match: TermMatch, { survivors, isWrittenSince }: TermUsage): boolean {
  const { replacement, edit, phrase, isEnclosed } = match;
  const { old, next } = replacement;
  const shared = sharedBy(match);
  if (shared < 3 && !isInCode(line, match)) return false;
  const form = formOf(line, match);
  const isOutOfUse = (words: string): boolean => survivors(words) === 0 && !isWrittenSince(words);
  if (!form || form === "title" || isInAddress(line, match) || wasInAddress(match)) return false;
  if (form === "figure")
    return (
      shared >= 3 &&
      roleOf(edit.file) === "document" &&
      /^[ %][a-z ]/.test(line.text.slice(match.end)) &&
      !isInCode(line, match) &&
      isOutOfUse(phrase)
    );
  if (!isInCode(line, match)) return false;
  if (form === "name" && isInSource(replacement) && !/\s/.test(old + next)) return isOutOfUse(old);
  return (
    documentsOf(replacement) >= SWEEP &&
    (form === "name" || /\W/.test(old)
      ? isEnclosed || shared >= 2
      : isEnclosed && line.kind === "text" && /^`[./]/.test(phrase)) &&
    isOutOfUse(form === "name" || splitWords(old).length > 1 ? longestPartOf(old) : phrase)
  );
}
