import type { Word } from "../../text/words.ts";
import { align } from "../alignment.ts";
import type { Claim } from "../claims.ts";
import { type Detector, differInFigures } from "./clash.ts";

/** The first run of terms from `from` on: "release managers" in "only by the release managers in turn". */
function phraseAt(claim: Claim, from: number): Word[] {
  const rest = claim.words.filter((word) => word.start >= from);
  const start = rest.findIndex(({ term }) => term);
  const end = rest.findIndex(({ term }, at) => at > start && !term);
  return start < 0 ? [] : rest.slice(start, end < 0 ? undefined : end);
}

/** `a` reserves something with "only", and `b` gives it to someone or something else. */
export const exclusionClash: Detector = (a, b) => {
  const only = a.words.find(({ lower }) => lower === "only");
  if (!only || a.denial || b.denial || differInFigures(a, b)) return undefined;
  const whole = align(a, b);
  const reserved = phraseAt(a, only.end).filter((word) => whole.a.own.includes(word));
  if (reserved.length === 0) return undefined;

  const opener = a.words.find((word) => word.start > only.start);
  const isSubject = only.start === 0 || opener?.lower === "by";
  const counterpart = b.words.find(({ lower, term }) => !term && lower === opener?.lower);
  const rival =
    counterpart && only.start > 0
      ? phraseAt(b, counterpart.end)
      : isSubject
        ? b.words.filter(({ start }) => start < b.verbAt)
        : [];
  const others = rival.filter(
    (word) => whole.b.own.includes(word) || /^(?:any|every)(?:one|body)?$|^all$/.test(word.lower),
  );
  if (others.length === 0) return undefined;
  const alignment = align(a, b, [...reserved, ...others]);
  if (alignment.a.own.length > 0 || alignment.shared < 2) return undefined;
  return { kind: "exclusion", summary: "One reserves what the other opens more widely", alignment };
};
