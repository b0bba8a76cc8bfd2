import { termsIn, termsOf, wordsOf } from "@fieldwork/text";
import { statementOf } from "@fieldwork/text/statement";

/** A claim that one thing is, or holds, another. Whatever is done to the first is then done to the second. */
export interface Bridge {
  /** The first thing, as written. `from` holds its terms. */
  subject: string;
  from: string[];
  to: string;
  /** The first is a case of the second, so every rule for that binds it. */
  isKind: boolean;
}

const HOLDS = "contains?|includes?|holds?|carr(?:y|ies)|lists?|records?|shows?|(?:is|are) made (?:of|from|with)";
const IS =
  "(?:is|are) (?:hosted|located|based)(?= )|counts? as|(?:is|are)(?! (?:\\w+ly )?(?:\\w+ed|kept|sent|run|built|held)\\b)";
const BRIDGE = new RegExp(`^(.{2,60}?) (?:also |still |all )?(?:(${HOLDS})|${IS}) (.{3,160}?)[.;]?$`, "i");
const LONGEST_NAME = 4;
/** Only the name of a thing can stand in for another, and no clause. */
const CLAUSE = /\b(?:we|you|it|they|that|which|who|should|must|can|is|are)\b/i;

export function bridgesIn(text: string): Bridge[] {
  const [, subject = "", holds, object = ""] = BRIDGE.exec(text) ?? [];
  const from = termsOf(subject);
  if (from.length === 0 || from.length > LONGEST_NAME || statementOf(text).denial) return [];
  return (holds ? object.split(/,? and |, /) : [object])
    .filter((to) => !CLAUSE.test(to) && termsOf(to).some((term) => !from.includes(term)))
    .map((to) => ({ subject, from, to, isKind: !holds }));
}

/**
 * `text` with the bridge's first thing put as its second, if it names the first. A denial does not carry over: that
 * the logs are never sent does not mean that what they hold is never sent some other way.
 */
export function across({ from, to, isKind }: Bridge, text: string): string | undefined {
  const words = wordsOf(text).filter(({ term }) => term);
  const terms = termsIn(words);
  const at = terms.findIndex((_, start) => from.every((term, offset) => terms[start + offset] === term));
  const [first, last] = [words[at], words[at + from.length - 1]];
  if (!first || !last || (!isKind && statementOf(text).denial)) return undefined;
  const before = text.slice(0, first.start).replace(/\b(?:the|an?|our) $/i, "");
  return `${before}${to}${text.slice(last.end)}`.replace(/^./, (letter) => letter.toUpperCase());
}
