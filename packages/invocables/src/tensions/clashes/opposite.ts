import { termOf, type Word } from "@fieldwork/text";
import { align, isNarrower } from "../alignment.ts";
import type { Claim } from "../claims.ts";
import { placingIn } from "../topics.ts";
import { type Detector, differInFigures } from "./clash.ts";

const OPPOSITES = new Set(
  `enable/disable allow/deny allow/block allow/reject accept/reject accept/refuse include/exclude include/omit
  public/private internal/external manual/automatic manually/automatically manual/automated open/closed
  increase/decrease ascending/descending visible/hidden show/hide keep/delete keep/discard on/off before/after
  above/below inside/outside online/offline local/remote locally/remotely temporary/permanent
  temporarily/permanently shared/separate shared/dedicated first/last oldest/newest highest/lowest
  tabs/spaces encrypted/plaintext static/dynamic stateful/stateless true/false same/different uppercase/lowercase`
    .split(/\s+/)
    .map((pair) => pair.split("/").map((word) => termOf(word) ?? word))
    .flatMap(([x, y]) => [`${x}/${y}`, `${y}/${x}`]),
);

const keyOf = (word: Word): string => word.term ?? word.lower;
const undoes = (x: Word, y: Word): boolean =>
  (y.term !== undefined && x.term === `un${y.term}`) ||
  (y.lower.length > 4 && ["un", "non", "dis", "in", "im", "a"].some((prefix) => x.lower === prefix + y.lower));

/** A word that only `a` has, and its opposite, which only `b` has. */
export function oppositesIn(a: Claim, b: Claim): [Word, Word] | undefined {
  const ownTo = (claim: Claim, other: Claim): Word[] => {
    const theirs = new Set(other.words.map(keyOf));
    return claim.words.filter((word) => !theirs.has(keyOf(word)));
  };
  const inB = ownTo(b, a);
  for (const x of ownTo(a, b)) {
    const y = inB.find((y) => OPPOSITES.has(`${keyOf(x)}/${keyOf(y)}`) || undoes(x, y) || undoes(y, x));
    if (y) return [x, y];
  }
  return undefined;
}

/** A product can offer both ways. */
export function isCapability({ force, text }: Claim): boolean {
  return (
    force === "may" ||
    /\b(?:able to|possible to|ability|capab|option|available|accessible|compatible|compl[iy]|conform|integrate|interface with|export|import\b|support|provide(?!r)|offer|(?:allow|enable|permit|let)s? .{1,40}\bto\b)/i.test(
      text,
    )
  );
}

/** The same thing is to be public and private, or enabled and disabled. */
export const oppositeClash: Detector = (a, b) => {
  const [x, y] = oppositesIn(a, b) ?? [];
  if (!x || !y || a.denial || b.denial || differInFigures(a, b) || isCapability(a) || isCapability(b)) return undefined;
  // A word that the other turns down by name is a plainer clash.
  if (a.declined.includes(keyOf(y)) || b.declined.includes(keyOf(x))) return undefined;
  // In a subject or a condition, opposites name two cases: internal and external users.
  const namesCase = (claim: Claim, word: Word): boolean =>
    word.start < claim.verbAt || /\b(?:for|when|if|while)\b[^,]{0,40}$/i.test(claim.text.slice(0, word.start));
  const alignment = align(a, b, [x, y, ...placingIn(a, b)]);
  if (namesCase(a, x) || namesCase(b, y) || isNarrower(alignment.a) || isNarrower(alignment.b)) return undefined;

  return {
    kind: "opposite",
    summary: `They say opposite things, ${x.text} against ${y.text}`,
    alignment,
  };
};
