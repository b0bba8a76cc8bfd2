import { termsOf } from "@fieldwork/text";
import { isSame, type Quantity } from "@fieldwork/text/quantities";
import { type Statement, statementOf } from "@fieldwork/text/statement";

/** How one statement breaks another that sets a limit. */
export interface LimitBreach {
  /** A clause for the why, or "". */
  detail: string;
  score: number;
}

const [DELETE = "", KEEP = ""] = termsOf("delete keep");
/** Words that say when or how surely, and nothing of what. */
const INCIDENTAL = new Set(
  termsOf(`last latest yesterday ago take took finish complete need want aim promise goal allow happen week month year
    january february march april june july august september october november december`),
);
/** "The web is not a library" denies something too, and forbids nothing. */
const FORBIDS =
  /\b(?:never|(?:must|shall|should|may) not|forbidden|prohibited|not allowed|(?:promise|aim|want|goal)\b.*\b(?:no|not))\b|^(?:we )?(?:do not|don['’]t) |^no(?:body)? .*\b(?:may|must|shall|should|ever)\b/i;
const EXCEPTED = /\b(?:unless|except|only|until|if)\b/i;

/** The terms of a limit's subject. "Erased" counts as "kept", since "erased within 30 days" limits how long a thing is kept. */
const subjectOf = ({ terms }: Statement): string[] =>
  [...terms].filter((term) => !INCIDENTAL.has(term)).map((term) => (term === DELETE ? KEEP : term));

/** The share of the limit's terms that the other statement has. One word may differ. */
function coverage(limit: Statement, other: Statement): number {
  const [named, offered] = [subjectOf(limit), subjectOf(other)];
  const shared = named.filter((term) => offered.includes(term)).length;
  const missing = named.length - shared;
  const isCovered = missing === 0 ? shared >= 1 : missing === 1 && shared >= 3;
  return isCovered ? shared / named.length : 0;
}

/** A prohibition that is worded like the other statement, but names something else. An entailment model sees only the "never". */
export function forbidsAnother(limitText: string, otherText: string): boolean {
  const [named, offered] = [subjectOf(statementOf(limitText)), subjectOf(statementOf(otherText))];
  const shared = named.filter((term) => offered.includes(term)).length;
  return FORBIDS.test(limitText) && shared >= 3 && named.length - shared >= 2;
}

const isExact = ({ low, high, name }: Quantity): boolean => name === undefined && low === high;
const measureOf = ({ dimension }: Quantity): string => (dimension === "period" ? "time" : dimension);

/** The values that a limit allows. "Never more than an hour" allows an hour at most, and so does "deleted after an hour". */
function rangeOf(limit: Statement, quantity: Quantity): [number, number] | undefined {
  const { low, high } = quantity;
  if (isExact(quantity)) return /\b(?:deleted|erased|removed|purged) after\b/i.test(limit.text) ? [0, high] : undefined;
  if (!limit.denial) return quantity.name === undefined ? [low, high] : undefined;
  return high === Infinity ? [-Infinity, low] : low === -Infinity ? [high, Infinity] : undefined;
}

function outOfBounds(limit: Statement, other: Statement): string | undefined {
  if (other.denial) return undefined;
  for (const bound of limit.quantities) {
    const range = rangeOf(limit, bound);
    const values = other.quantities.filter((value) => measureOf(value) === measureOf(bound) && isExact(value));
    const isOutside = ({ low }: Quantity): boolean =>
      range !== undefined && (low < range[0] * 0.98 || low > range[1] * 1.02);
    if (values[0] && values.every(isOutside)) return `${values[0].text} against ${bound.text}`;
  }
  return undefined;
}

/** What the limit rules out is done, on the day or at the figure that it names. */
function isForbidden(limit: Statement, other: Statement): boolean {
  if (
    !limit.denial ||
    !FORBIDS.test(limit.text) ||
    other.denial ||
    limit.quantities.some(({ low, high }) => low !== high)
  )
    return false;
  const isNamed = (quantity: Quantity): boolean => other.quantities.some((each) => isSame(quantity, each));
  const denied = limit.denied.filter((term) => !INCIDENTAL.has(term));
  return (
    subjectOf(limit).length >= 2 && denied.every((term) => other.terms.has(term)) && limit.quantities.every(isNamed)
  );
}

/** What the limit demands is left out. */
function isOmitted(limit: Statement, other: Statement): boolean {
  const denied = other.denied.filter((term) => !INCIDENTAL.has(term));
  const isDemand = !limit.denial && /\b(?:must|shall|always|required)\b|^(?:every|each|never)\b/i.test(limit.text);
  return isDemand && subjectOf(limit).length >= 2 && limit.terms.has(denied[0] ?? "");
}

/**
 * Whether `other` is a case that `limit` does not allow. Two rules must be worded alike to disagree, but a fact may
 * say much more than the rule that it breaks, and says it in the past tense.
 */
export function limitBreach(limitText: string, otherText: string): LimitBreach | undefined {
  if (EXCEPTED.test(limitText)) return undefined;
  const [limit, other] = [statementOf(limitText), statementOf(otherText)];
  const covered = coverage(limit, other);
  if (covered === 0) return undefined;
  const detail = outOfBounds(limit, other) ?? (isForbidden(limit, other) || isOmitted(limit, other) ? "" : undefined);
  return detail === undefined ? undefined : { detail, score: 0.5 + 0.35 * covered };
}
