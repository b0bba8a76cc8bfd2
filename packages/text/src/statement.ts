import { tagsOf } from "./grammar.ts";
import { isNegation } from "./negation.ts";
import { type Quantity, quantitiesOf } from "./quantities.ts";
import { termsIn, type Word, wordsOf } from "./terms.ts";
import { wordSet } from "./words.ts";

/** `optional` is "need not", which is no prohibition. `plain` is a statement with no modal verb. */
export type Force = "must" | "may" | "optional" | "plain";

export interface TaggedWord extends Word {
  /** Its part of speech, such as NOUN, PROPN, VERB or ADJ. */
  tag: string;
}

/** A sentence taken apart, so that two can be compared part by part. */
export interface Statement {
  text: string;
  /** Quantities and words of force carry no term: they are compared on their own. */
  words: TaggedWord[];
  terms: Set<string>;
  quantities: Quantity[];
  force: Force;
  /** The word that makes it a denial. "Not without review" has none: it demands a review. */
  denial?: Word;
  /** The terms of what is denied. */
  denied: string[];
  /** Where its first verb starts, or 0 if it has none. */
  verbAt: number;
  /** What it turns down or has left behind, which is no part of `text`: "rather than spaces", "moved from Jenkins". */
  declined: string;
}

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
const DECLINED =
  /(?:\b(?:instead of|rather than|previously|formerly|(?:down|up) from)|(?:,| and| but) (?:not|never)) ((?:[^,.;()]|[,.](?=\w)){1,80})|(?<=\b(?:mov|migrat|switch|chang|rais|lower|reduc|increas|decreas|extend|lengthen|shorten|renam)ed\b[^.;]{0,60}) from (.{1,60}?)(?= to )|(?<=\breplaced) (?!by |with )(.{1,60}?) with\b/i;
const CLAUSE_END = /[,;:(]| (?:and|but) /;

/** A "not" here picks out a case and denies nothing: "if the link is not up", "files that are not signed". */
const IN_LIMIT =
  /\b(?:if|when|while|where|whether|(?:that|which|who) (?=is|are|do|ha|can|\w*n['’]t))(?:(?!\b(?:shall|must|should|may|will)\b)[^,;:]){0,60}$/i;

/** What "has been removed" or "has stopped" is no longer so. */
const ENDED = /\b(?:ha(?:s|ve)|['’]ve)(?: been)? (removed|stopped|dropped|retired|discontinued|abolished)\b/i;

/** A letter or a number in a name tells things apart, as "Type A" and "P-101" do. */
function asName(word: Word, text: string): Word {
  const isInName = /^\p{L}-\d|^\p{Ll} [A-HJ-Z]\b/u.test(text.slice(Math.max(0, word.start - 2), word.end + 1));
  return !word.term && (isInName || /^\p{Lu}{2}$/u.test(word.text)) ? { ...word, term: `#${word.lower}` } : word;
}

export function statementOf(sentence: string): Statement {
  const [turnedDown = "", refused, left, replaced] = DECLINED.exec(sentence) ?? [];
  const text = sentence.replace(turnedDown, "");
  const tags = tagsOf(text);
  const quantities = quantitiesOf(text, tags);
  const [force = "plain"] = FORCES.find(([, pattern]) => pattern.test(text)) ?? [];
  const ended = ENDED.exec(text)?.[1];
  const isNegator = ({ lower }: Word): boolean => isNegation(lower) || DENIALS.has(lower) || lower === ended;
  const words = wordsOf(text)
    .filter((word) => !quantities.some(({ start, end }) => word.start < end && word.end > start))
    .map((word) => (FORCE_WORDS.has(word.lower) || isNegator(word) ? { ...word, term: undefined } : asName(word, text)))
    .map((word) => ({ ...word, tag: tags.find(({ end }) => end > word.start)?.tag ?? "X" }));

  const isBracketed = ({ start }: Word): boolean => text.lastIndexOf("(", start) > text.lastIndexOf(")", start);
  const limiting = words.filter((word) => isNegator(word) && IN_LIMIT.test(text.slice(0, word.start)));
  const isAside = (word: TaggedWord): boolean => isBracketed(word) || limiting.includes(word);
  const negators = force === "optional" ? [] : words.filter((word) => isNegator(word) && !isAside(word));
  const isConditional = words.some(({ lower }) => lower === "unless" || lower === "until");
  const denial = negators.length % 2 === 1 && !isConditional ? negators[0] : undefined;
  // "X is forbidden" denies what comes before it.
  const after = denial ? (text.slice(denial.end).split(CLAUSE_END, 1)[0] ?? "") : "";
  const within = words.filter((word) => denial && word.start > denial.start && word.end <= denial.end + after.length);
  const denied = termsIn(denial && (ended || termsIn(within).length === 0) ? words : within);

  return {
    text,
    words,
    terms: new Set(termsIn(words)),
    quantities,
    force,
    denial,
    denied,
    verbAt: words.find(({ tag, start }) => tag === "AUX" || (tag === "VERB" && start > 0))?.start ?? 0,
    declined: refused ?? left ?? replaced ?? "",
  };
}
