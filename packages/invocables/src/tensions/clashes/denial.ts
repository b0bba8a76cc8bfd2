import { align, isNarrower } from "../alignment.ts";
import { type Detector, unmatched } from "./clash.ts";
import { oppositesIn } from "./opposite.ts";

/** `a` denies or forbids what `b` states, demands or allows. */
export const denialClash: Detector = (a, b) => {
  if (!a.denial || b.denial || b.force === "optional" || oppositesIn(a, b)) return undefined;
  // "Never on Fridays" leaves the other days alone, and "not to production" the other places.
  if (unmatched(a, b).length > 0) return undefined;
  const alignment = align(a, b);
  const missing = alignment.a.own.filter(({ term = "" }) => a.denied.includes(term));
  if (missing.length > a.denied.length / 3 || !a.denied.some((term) => b.terms.has(term))) return undefined;
  // A ban on a special case sits well inside a general permission.
  const isUniversal = b.force === "must" || /\b(?:all|every|any)\b/i.test(b.text);
  if (alignment.a.limits.size > 0 && !isNarrower(alignment.b) && !isUniversal) return undefined;
  if (/\b(?:except|other than|apart from)\b/i.test(`${a.text} ${b.text}`)) return undefined;
  if (/\bonly\b/i.test(b.text) && alignment.b.own.length > 0) return undefined;

  const verb = b.force === "may" ? "allows" : b.force === "must" ? "requires" : "states";
  return { kind: "denial", summary: `One rules out what the other ${verb}`, alignment };
};
