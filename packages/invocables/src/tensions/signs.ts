import type { Quantity } from "@fieldwork/text/quantities";
import type { TaggedWord } from "@fieldwork/text/statement";
import { memoised, memoisedPair } from "../memo.ts";
import { isUnderDecision } from "../notes/stance.ts";
import { type Claim, partsOf } from "./claims.ts";
import { type Difference, differenceOf, unmatched } from "./differences.ts";

/** What the wording of two claims says about whether they speak of one thing, and whether both can hold. Each is from 0 to 1. */
export interface Signs {
  /** The wording names a difference. */
  differs: number;
  /** It is in a value, a tool or an opposite, which is seldom a matter of wording. */
  inValue: number;
  /** How much of the one claim the other has too, for the better and the worse covered. */
  covered: number;
  coveredBoth: number;
  /** Each has its own word in front of a shared one, or its own label: "audit logs" and "debug logs", "pump 1" and "pump 2". */
  kinds: number;
  /** Only one has, so it may be a special case. */
  narrower: number;
  /** They differ in nothing else, as "changes need one approval" and "schema changes need two" do. */
  specialCase: number;
  /** Each has a word of its own in its subject. */
  subjects: number;
  /** Neither has a word of the other's subject. */
  strangers: number;
  /** Each holds under a condition of its own. */
  conditions: number;
  /** Their titles or headings are two of a kind: "Billing service" and "Search service". */
  siblings: number;
  /** Neither has a word of the other's title, heading or lead. */
  apart: number;
  /** How many of the two are no whole sentence, name no subject, or refer to the one before. */
  dependent: number;
  /** How many of the two stand among other sentences, which may qualify them. */
  surrounded: number;
  /** Both permit, or both forbid, and so both can be kept. */
  alike: number;
  /** The same is done to two things, which is no either-or: "shows the time" and "shows the date", "runs on iOS" and "runs on Android". */
  objects: number;
  /** Both say too little to be read without their headings, which are about something else. One counts a quarter. */
  leaning: number;
  /** Their figures can all be met, or are no more than ids. */
  figuresAgree: number;
}

export interface Contrast {
  difference: Difference | undefined;
  signs: Signs;
  /** The wording alone shows one subject and one difference, so no model is needed. */
  isPlain: boolean;
}

const CONDITION = /\b(?:when|whenever|if|while|during|for|upon|unless|except)\b[^,]{1,120}/gi;
const REFERS_BACK = /^(?:it|its|this|these|they|that|those|otherwise|there)\b/i;
const EXCLUSIVE = /\b(?:only|solely|exclusively|all|by default)\b/i;
const WITH_DIGITS = /\b[a-z]{0,40}\d\w*/gi;
const SHORT_NOTE = 2;

const settingOf = memoised(({ setting }: Claim): Set<string> => new Set(setting.flat()));
const isVerb = ({ tag }: TaggedWord): boolean => tag === "VERB" || tag === "AUX" || tag === "ADV";

/** One claim, seen against another. */
interface View {
  /** Its words that are neither in the other nor in the other's setting. */
  own: TaggedWord[];
  covered: number;
  /** The shared terms that it has a word of its own in front of. */
  kinds: string[];
  hasOwnSubject: boolean;
  isStranger: boolean;
  hasOwnCondition: boolean;
  /** It has a word of its own in what directly follows a shared verb, or it counts something else. */
  hasOwnObject: boolean;
  /** It has a name of its own after its verb, and is no order, which would leave no room for another. */
  hasOwnName: boolean;
  isApart: boolean;
  isDependent: boolean;
}

function viewOf(claim: Claim, other: Claim, difference: Difference | undefined): View {
  const [{ words, verbAt, text, terms }, theirs] = [partsOf(claim), partsOf(other)];
  const isShared = (term = ""): boolean => theirs.terms.has(term) || settingOf(other).has(term);
  const own = words.filter((word) => word.term && !isShared(word.term) && !difference?.words.includes(word));
  const kinds = own.flatMap((word) => {
    const next = words.find(({ start }) => start - word.end === 1);
    return next?.term && !isVerb(next) && (!isVerb(word) || word.start < verbAt) && theirs.terms.has(next.term)
      ? next.term
      : [];
  });
  const figures = unmatched(partsOf(claim), theirs).map(({ dimension }) => dimension);
  const isLabelled = figures.includes("label") || own.some(({ term }) => term?.startsWith("#"));
  const isIn = ({ index, 0: clause }: RegExpExecArray): boolean =>
    own.some(({ start }) => start > index && start < index + clause.length);
  const subject = words.filter(({ start, term }) => term && start < verbAt);
  const verb = words.findIndex(({ tag, term = "" }) => tag === "VERB" && theirs.terms.has(term));
  const rest = verb < 0 ? [] : words.slice(verb + 1).filter(({ tag }) => tag !== "DET");
  const object = rest.filter((_, at) => rest.slice(0, at + 1).every(({ term }) => term));
  const { passage, note, owner } = claim;
  const isUnfinished = passage.form !== "row" && !/[.!;。]["”)]?$/.test(passage.text);
  const isAmongOthers = note.passages.length > 1 && owner === note;
  return {
    own,
    covered: 1 - new Set(own.map(({ term }) => term)).size / Math.max(1, terms.size),
    kinds: isLabelled ? [...kinds, ""] : kinds,
    hasOwnSubject: subject.some((word) => own.includes(word)),
    isStranger: subject.length > 0 && subject.every((word) => own.includes(word)),
    hasOwnCondition: [...text.matchAll(CONDITION)].some(isIn),
    hasOwnObject: figures.includes("count") || object.some((word) => !isShared(word.term) && !isVerb(word)),
    hasOwnName: words[0]?.tag !== "VERB" && own.some(({ start, text, lower }) => start > verbAt && text !== lower),
    isApart: settingOf(claim).size > 0 && ![...settingOf(claim)].some(isShared),
    isDependent: isAmongOthers && (REFERS_BACK.test(text) || (terms.size < 2 && verbAt === 0) || isUnfinished),
  };
}

function areSiblings(a: Claim, b: Claim): boolean {
  const hasOwn = (terms: string[], other: Claim): boolean =>
    terms.some((term) => !settingOf(other).has(term) && !other.terms.includes(term));
  return a.setting.some((x, level) => {
    const y = b.setting[level] ?? [];
    return (x[0] === y[0] || x.at(-1) === y.at(-1)) && hasOwn(x, b) && hasOwn(y, a);
  });
}

const isSurrounded = ({ note, passage, owner }: Claim): boolean =>
  note.passages.length > SHORT_NOTE && owner === note && !isUnderDecision(passage);

/** "The timeout is 30 s" and "wait 2 minutes" take their subject from their headings. "Sessions expire after 2 hours" does not. */
function leans(claim: Claim, { isDependent }: View): boolean {
  const { text, terms, verbAt } = partsOf(claim);
  return isDependent || verbAt === 0 || REFERS_BACK.test(text) || (/^the /i.test(text) && terms.size < 4);
}

const narrows = (one: View, other: View): boolean =>
  other.own.length === 0 && one.hasOwnSubject && one.own.length === one.kinds.length;

export const contrastOf = memoisedPair((a: Claim, b: Claim): Contrast => {
  const [p, q] = [partsOf(a), partsOf(b)];
  const difference = differenceOf(p, q);
  const [x, y] = [viewOf(a, b, difference), viewOf(b, a, difference)];
  const isValue = /figure|product|change/.test(difference?.kind ?? "");
  const isMet = ({ dimension }: Quantity): boolean =>
    dimension !== "count" && q.quantities.some((each) => each.dimension === dimension);
  const isExclusive = EXCLUSIVE.test(p.text) || EXCLUSIVE.test(q.text);
  const differsInIds = p.text.replace(WITH_DIGITS, "") === q.text.replace(WITH_DIGITS, "");
  const siblings = areSiblings(a, b);
  const signs: Signs = {
    differs: Number(difference !== undefined),
    inValue: Number(isValue || difference?.kind === "opposite"),
    covered: Math.max(x.covered, y.covered),
    coveredBoth: Math.min(x.covered, y.covered),
    kinds: Number(!isExclusive && x.kinds.some((term) => y.kinds.includes(term))),
    narrower: Number(x.kinds.length > 0 !== y.kinds.length > 0),
    specialCase: Number(!isExclusive && (narrows(x, y) || narrows(y, x))),
    subjects: Number(x.hasOwnSubject && y.hasOwnSubject),
    strangers: Number(x.isStranger && y.isStranger),
    conditions: Number(x.hasOwnCondition && y.hasOwnCondition),
    siblings: Number(siblings),
    apart: Number(x.isApart && y.isApart),
    dependent: (Number(x.isDependent) + Number(y.isDependent)) / 2,
    surrounded: (Number(isSurrounded(a)) + Number(isSurrounded(b))) / 2,
    alike: Number(!difference && ((p.force === "may" && q.force === "may") || Boolean(p.denial && q.denial))),
    objects: Number(
      !difference && !isExclusive && ((x.hasOwnObject && y.hasOwnObject) || (x.hasOwnName && y.hasOwnName)),
    ),
    leaning:
      ((Number((x.isApart || siblings) && leans(a, x)) + Number((y.isApart || siblings) && leans(b, y))) / 2) ** 2,
    figuresAgree: Number(
      !difference &&
        (differsInIds ||
          (p.quantities.length === q.quantities.length &&
            p.quantities.every(isMet) &&
            p.quantities.some(({ text }) => !q.text.includes(text)))),
    ),
  };
  // One value or tool can be given with any verb: "is kept for", "is deleted after".
  const isCovered = ({ own }: View): boolean => own.every((word) => isValue && isVerb(word) && word.start > 0);
  const shared = [...p.terms].filter((term) => q.terms.has(term)).length;
  // A ban covers each of its special cases, unless one names the condition on which it is an exception.
  const [ban, deed, done] = p.denial ? [p, q, y] : [q, p, x];
  const isBroken =
    difference?.kind === "denial" &&
    shared >= 2 &&
    shared === ban.terms.size &&
    !/\b(?:when|if|unless)\b/i.test(deed.text) &&
    !done.hasOwnSubject &&
    done.own.length <= 2;
  const isPlain =
    difference !== undefined &&
    shared >= 1 &&
    // What stands in the place of the reserved words may be a synonym of them, unless it is everybody.
    (difference.kind !== "only" ||
      (shared >= 2 && difference.words.some(({ lower }) => /^(?:any|every|all$)/.test(lower)))) &&
    (isBroken || [x, y].every((view) => isCovered(view) && view.own.length <= 2 && !view.hasOwnCondition)) &&
    !(signs.siblings || signs.kinds || signs.leaning === 1 || signs.dependent > 0);
  return { difference, signs, isPlain };
});
