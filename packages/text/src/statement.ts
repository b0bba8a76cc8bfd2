import { isNegation } from "./negation.ts";
import { type Quantity, quantitiesOf } from "./quantities.ts";
import { termsIn, termsOf, type Word, wordsOf } from "./terms.ts";
import { wordSet } from "./words.ts";

/** `optional` is "need not", which is no prohibition. `plain` is a statement with no modal verb. */
export type Force = "must" | "may" | "optional" | "plain";

/** A sentence taken apart, so that two can be compared part by part. */
export interface Statement {
  text: string;
  /** Quantities and words of force carry no term: they are compared on their own. */
  words: Word[];
  terms: Set<string>;
  quantities: Quantity[];
  force: Force;
  /** The words that give it its force. */
  forceText: string;
  /** The word that makes it a denial. "Not without review" has none: it demands a review. */
  denial?: Word;
  /** It holds in a case that is picked out by a "not". */
  isOtherwise: boolean;
  /** The terms of what is denied. */
  denied: string[];
  /** Where the main verb starts, when an auxiliary shows it, or else 0. */
  verbAt: number;
  /** The terms of what it turns down, as in "tabs rather than spaces". */
  declined: string[];
}

export const AUXILIARIES = wordSet("must shall should will may can cannot is are has have does do");
/** What denies as an English negation does. */
const DENIALS = wordSet(`forbidden prohibited banned disallowed prevent prevents prohibit prohibits forbid forbids
  nicht kein keine nie pas jamais nunca`);
const FORCE_WORDS = wordSet(`allowed permitted required require requires need needs optional mandatory compulsory able
  maximum minimum limit limited free welcome longer decided agreed`);
const FORCES: [Force, RegExp][] = [
  [
    "optional",
    /\b(?:optional(?:ly)?|need not|(?:not|n['’]t) (?:be )?(?:required?|need(?:ed)?|have to|mandatory)|needs? no|may (?:skip|omit))\b/i,
  ],
  ["must", /\b(?:must|shall|required?|requires|mandatory|compulsory|ha(?:s|ve) to|needs?|always)\b/i],
  ["may", /\b(?:may|can|allowed|permitted|free to|welcome to)\b/i],
];
const DECLINED = /(?:\b(?:instead of|rather than)|(?:,| and| but) (?:not|never)) ([^,.;]{1,80})/i;
const [DELETE, KEEP] = termsOf("delete keep");
const CLAUSE_END = /[,;:(]| (?:and|but) /;

/** A "not" here picks out a case and denies nothing: "if the link is not up", "files that are not signed". */
const IN_LIMIT =
  /\b(?:if|when|while|where|whether|(?:that|which|who) (?=is|are|do|ha|can|\w*n['’]t))(?:(?!\b(?:shall|must|should|may|will)\b)[^,;:]){0,60}$/i;

const isNegator = ({ lower }: Word): boolean => isNegation(lower) || DENIALS.has(lower);

/** The parts of a name that look like no words: "Type A", "P-101", "IT staff". */
function asName(word: Word, text: string): Word {
  if (word.term) return word;
  const before = text.slice(Math.max(0, word.start - 2), word.start);
  const isName =
    (/^\p{Lu}-$/u.test(before) && /^\d/.test(word.text)) ||
    (/^\p{Ll} $/u.test(before) && /^[A-HJ-Z]$/.test(word.text)) ||
    /^(?:DO|IS|IT|US) (?!not\b)\p{Ll}/u.test(text.slice(word.start, word.start + 7));
  return isName ? { ...word, term: `#${word.lower}` } : word;
}

const isMainVerb = ({ lower, term }: Word): boolean =>
  (AUXILIARIES.has(lower) && !term) || /^(?:needs?|requires?|uses?)$/.test(lower);

export function statementOf(sentence: string): Statement {
  const text = sentence.replace(DECLINED, "").replace(/\b(time)s? out\b/gi, "$1out");
  const quantities = quantitiesOf(text);
  const [force = "plain", cue] = FORCES.find(([, pattern]) => pattern.test(text)) ?? [];
  // "Deleted after 30 days" says what "kept for 30 days" says.
  const isLifetime = /\bafter\b/i.test(text) && quantities.some(({ dimension }) => dimension === "time");
  const words = wordsOf(text)
    .filter((word) => !quantities.some(({ start, end }) => word.start < end && word.end > start))
    .map((word) => asName(word, text))
    .map((word) => (FORCE_WORDS.has(word.lower) || isNegator(word) ? { ...word, term: undefined } : word))
    .map((word) => (isLifetime && word.term === DELETE ? { ...word, term: KEEP } : word));

  const isBracketed = ({ start }: Word): boolean => text.lastIndexOf("(", start) > text.lastIndexOf(")", start);
  const limiting = words.filter((word) => isNegator(word) && IN_LIMIT.test(text.slice(0, word.start)));
  const isAside = (word: Word): boolean => isBracketed(word) || limiting.includes(word);
  const negators = force === "optional" ? [] : words.filter((word) => isNegator(word) && !isAside(word));
  const isConditional = words.some(({ lower }) => lower === "unless" || lower === "until");
  const denial = negators.length % 2 === 1 && !isConditional ? negators[0] : undefined;
  // "X is forbidden" denies what comes before it.
  const after = denial ? (text.slice(denial.end).split(CLAUSE_END, 1)[0] ?? "") : "";
  const within = words.filter((word) => denial && word.start > denial.start && word.end <= denial.end + after.length);
  const denied = termsIn(denial && termsIn(within).length === 0 ? words : within);

  return {
    text,
    words,
    terms: new Set(termsIn(words)),
    quantities,
    force,
    forceText: cue?.exec(text)?.[0] ?? "",
    denial,
    isOtherwise: limiting.length > 0,
    denied,
    verbAt: words.find(isMainVerb)?.start ?? 0,
    declined: termsOf(DECLINED.exec(sentence)?.[1] ?? ""),
  };
}
