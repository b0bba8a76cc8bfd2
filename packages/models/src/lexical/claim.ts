import { contentStems, wordSet, wordsOf } from "./words.ts";

const NEGATIONS = wordSet("not no never none nobody nothing neither nor without");
/** Words that negate by their meaning, so that "not forbidden" is positive. */
const REFUSALS = wordSet(`
  avoid avoids avoided forbid forbids forbidden prohibit prohibits prohibited disallow disallows disallowed ban bans
  banned disable disables disabled deny denies denied reject rejects rejected exclude excludes excluded
`);
const OBLIGATIONS = wordSet("must shall always require requires required mandatory need needs");
const OPTIONS = wordSet("optional optionally");
const PERMISSIONS = wordSet("may can might allow allows allowed permit permits permitted");
/** The opposites of the refusals. They state polarity, not subject. */
const APPROVALS = wordSet("enable enables enabled accept accepts accepted include includes included longer");
const CUES = [NEGATIONS, REFUSALS, OBLIGATIONS, OPTIONS, PERMISSIONS, APPROVALS];

const NUMBER_WORDS = [...wordSet("zero one two three four five six seven eight nine ten eleven twelve")];

/** What a statement is about, apart from the cues that say what it holds about it. */
export interface Claim {
  subject: Set<string>;
  numbers: Set<string>;
  negative: boolean;
  force: "required" | "optional" | "permitted" | "stated";
}

function numberOf(word: string): string | undefined {
  if (/^\p{N}/u.test(word)) return word.replace(/,(?=\d{3})/g, "").replace(/\.0+$/, "");
  return NUMBER_WORDS.includes(word) ? String(NUMBER_WORDS.indexOf(word)) : undefined;
}

export function claimOf(text: string): Claim {
  // These phrases hold a cue word without its meaning.
  const words = wordsOf(text)
    .join(" ")
    .replace(/\bnot (only|just)\b/g, "")
    .replace(/\bno one\b/g, "nobody")
    .replace(/\bno (more|less|fewer|later) than\b/g, "")
    .replace(/\b(not (be )?(required?|mandatory|need(ed)?|have to)|need not)\b/g, "optional")
    .split(" ")
    .filter((word) => word !== "");
  const has = (cues: ReadonlySet<string>): boolean => words.some((word) => cues.has(word));
  const isSubject = (word: string): boolean => numberOf(word) === undefined && !CUES.some((cues) => cues.has(word));
  // "Never deploy without review" demands review, while "neither A nor B" is one negation.
  const denied = words.some((word) => NEGATIONS.has(word) && word !== "without");
  const flips = [denied, words.includes("without"), has(REFUSALS)].filter(Boolean).length;
  return {
    subject: new Set(contentStems(words.filter(isSubject))),
    numbers: new Set(words.flatMap((word) => numberOf(word) ?? [])),
    negative: flips % 2 === 1,
    force: has(OPTIONS) ? "optional" : has(OBLIGATIONS) ? "required" : has(PERMISSIONS) ? "permitted" : "stated",
  };
}
