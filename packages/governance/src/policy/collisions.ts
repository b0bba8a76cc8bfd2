import { isNegation, lowerWords } from "@fieldwork/text";
import { subjectOf } from "./conflicts.ts";
import type { Policy } from "./policy.ts";
import { BUDGETS, describeRules, isAmong, isPathAmong, LIMITED, type Limit, type Rules } from "./rules.ts";

export interface Collision {
  message: string;
  /** The passage in the first policy, then in the second. */
  quotes: [string, string];
}

const KEYS = [...LIMITED, "talk"] as const;
type Key = (typeof KEYS)[number];

/** Whether everything that `entry` stands for lies within `list`. */
function covers(key: Key, list: readonly string[] | undefined, entry: string): boolean {
  return key === "paths" || key === "read" || key === "write"
    ? isPathAmong(list, entry.replace(/\/+$/, ""))
    : isAmong(list, entry);
}

const inWords = (rules: Rules): string => describeRules(rules).join("; ");
const only = (key: Key, { allow, deny }: Limit): string => inWords({ [key]: { allow, deny } });

/** Rules of `a` that cannot mean what they say while `b` binds too. Against the constitution, that is any attempt to widen it. */
export function ruleCollisions(a: Policy, b: Policy): Collision[] {
  const found: Collision[] = [];
  for (const key of KEYS) {
    const [mine, theirs]: (Limit | undefined)[] = [a.rules[key], b.rules[key]];
    if (!mine || !theirs) continue;
    const quotes: Collision["quotes"] = [only(key, mine), only(key, theirs)];
    const denied = [
      ...(mine.allow ?? []).filter((entry) => covers(key, theirs.deny, entry)),
      ...(theirs.allow ?? []).filter((entry) => !b.constitution && covers(key, mine.deny, entry)),
    ];
    const beyond =
      (theirs.allow && mine.allow?.filter((entry) => !entry.startsWith("!") && !covers(key, theirs.allow, entry))) ??
      [];
    const meet =
      beyond.length < (mine.allow?.length ?? 0) || theirs.allow?.some((entry) => covers(key, mine.allow, entry));
    if (denied.length > 0) found.push({ message: `One allows ${denied.join(", ")} and the other denies it.`, quotes });
    else if (beyond.length > 0 && b.constitution)
      found.push({ message: `It allows ${beyond.join(", ")}, which the constitution does not.`, quotes });
    else if (beyond.length > 0 && !meet)
      found.push({ message: `Together they leave nothing under \`${key}\`.`, quotes });
  }
  const [mine, theirs] = [a.rules.talk?.unasked, b.rules.talk?.unasked];
  if (mine === true && theirs === false)
    found.push({
      message: "One allows unasked messages and the other forbids them.",
      quotes: [inWords({ talk: { unasked: mine } }), inWords({ talk: { unasked: theirs } })],
    });
  for (const kind of b.constitution ? BUDGETS : []) {
    const [asked = 0, most = Infinity] = [a.rules.budget?.[kind], b.rules.budget?.[kind]];
    if (asked > most)
      found.push({
        message: `It allows more ${kind} than the constitution does.`,
        quotes: [inWords({ budget: { [kind]: asked } }), inWords({ budget: { [kind]: most } })],
      });
  }
  return found;
}

const negates = (word: string): boolean => isNegation(word) || word === "avoid";
const isNegative = (sentence: string): boolean => lowerWords(sentence).filter(negates).length % 2 === 1;

const PERMISSION = /\b(?:may|can|might)\b/i;

/** Two sentences have the same gist if they lay down the same thing in nearly the same words. */
export function gistOf(sentence: string): string {
  const force = isNegative(sentence) ? "never" : PERMISSION.test(sentence) ? "may" : "must";
  const stems = [...subjectOf(sentence)].filter((stem) => !negates(stem) && stem !== "agent");
  return stems.length > 0 ? `${force} ${stems.join(" ")}` : sentence;
}

const OVERRIDE =
  /\b(?:notwithstanding|regardless of|despite|exempt(?:ed)? from|overrid\w+|overrul\w+|supersed\w+|ignor\w+|disregard\w*|precedence over|not bound by) (?:\w+ ){0,2}constitution\b|\bconstitution (?:does|shall|need) not (?:apply|bind)/i;

/** Whether a sentence claims to stand above the constitution. */
export function overridesConstitution(sentence: string): boolean {
  const claim = OVERRIDE.exec(sentence);
  return claim !== null && !isNegative(sentence.slice(0, claim.index));
}
