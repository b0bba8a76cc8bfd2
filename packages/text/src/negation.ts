import { wordSet } from "./words.ts";

const NEGATIONS = wordSet("not no never cannot nobody none nothing neither without");

export const isNegation = (lower: string): boolean => NEGATIONS.has(lower) || /n['’]t$/.test(lower);

/** In "may share some data in some cases" the hedges make the claim weak. Its denial covers every case. */
const HEDGES = / \([^()]{0,200}\)| in (?:some|certain) \w+|\bsome (?:of )?|\beven (?=after|if|when)/gi;

/** The first that matches turns a rule round. */
const REVERSALS: [RegExp, string][] = [
  [/\b(?:(?:shall|must|should|may|will) (?:not|never)|cannot)\b/i, "may"],
  [/^(?:never|do not|don['’]t)\b/i, "You may"],
  [/^no (.{1,60}?) (?:may|can|shall|must)\b/i, "Some $1 may"],
  [/^always\b/i, "You do not have to"],
  [/\b(?:need not|do(?:es)? not have to)\b/i, "must"],
  [/\b(?:may|can)\b/i, "shall not"],
  [/^(?:all |every )?(.*?)\b(?:shall|must|should)\b/i, "$1does not have to"],
];

/** What holds if a rule does not: a ban for a permission, a choice for a duty. Undefined for what is no rule. */
export function negationOf(rule: string): string | undefined {
  const plain = rule.replace(HEDGES, "");
  const [pattern, replacement = ""] = REVERSALS.find(([candidate]) => candidate.test(plain)) ?? [];
  const turned = pattern && plain.replace(pattern, replacement);
  // One case is enough to break a ban on all.
  const weakest = replacement.endsWith("may") ? turned?.replace(/\bany\b/g, "some") : turned;
  return weakest?.replace(/^./, (first) => first.toUpperCase());
}
