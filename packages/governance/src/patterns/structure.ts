import { memo } from "@fieldwork/core";
import { stemsOf } from "@fieldwork/text";
import { isPathAmong } from "../policy/rules.ts";
import { gistOf } from "./passages.ts";
import type { Pattern } from "./pattern.ts";

/** Where an instruction applies, if the requester says so. */
export interface MatchContext {
  paths?: readonly string[];
  /** The ids and names of the field, and of every scope that it lies in. */
  scopes?: readonly string[];
}

/** Evidence for or against a match. A positive `pull` closes that share of the gap to 1; a negative one scales down. */
export interface MatchHint {
  pull: number;
  /** Rules out a match, whatever the score. */
  bars?: boolean;
  why: string;
}

/** `glob` is above the match threshold, so a matching glob is enough by itself, as it is in Cursor. */
const PULLS = { named: 0.6, glob: 0.35, keyword: 0.18, scope: 0.15, otherFiles: -0.15, otherScope: -0.25 };
const MAX_PATHS = 20;
const CATCH_ALL = /^[*./]*$/;

/** The words of a text that look like paths, excluding URLs. */
function pathsIn(text: string): string[] {
  const words = text.split(/[\s"'`()<>[\],;]+/).filter((word) => word.length < 300 && !word.includes("://"));
  const bare = words.map((word) => word.replace(/(?::\d+)*[.:!?]*$/, "").replaceAll("\\", "/"));
  const paths = bare.filter((word) => /\w\/[\w.]|\w\.[a-z]\w{0,9}$/i.test(word));
  return [...new Set(paths.map((path) => path.replace(/^@|^\.\//, "")))].slice(0, MAX_PATHS);
}

const phraseOf = (text: string): string => ` ${stemsOf(text).join(" ")} `;
const phrases = new WeakMap<Pattern, string[]>();

/** The first of a pattern's keywords that occurs in a text, compared by stems. */
function keywordIn(phrase: string, pattern: Pattern): string | undefined {
  if (pattern.keywords.length === 0) return undefined;
  const own = memo(phrases, pattern, () => pattern.keywords.map(phraseOf));
  return pattern.keywords[own.findIndex((each) => each.trim() !== "" && phrase.includes(each))];
}

/** Analyses an instruction once, and returns a function that gives the hints for or against a pattern. */
export function hintsFor(instruction: string, { paths = [], scopes }: MatchContext): (pattern: Pattern) => MatchHint[] {
  const files = [...paths, ...pathsIn(instruction)];
  // `/name`, `$name` and `patterns/name` are how coding agents and people call for a skill.
  const calls = instruction.matchAll(/(?:^[/$]|\bpatterns\/|\b(?:pattern|skill) [`"“]?(?=\w+[-_]))([\w-]+)/gi);
  const named = new Set([instruction.trim(), ...[...calls].map(([, name]) => name)]);
  const phrase = phraseOf(gistOf(instruction));
  return (pattern) => {
    const hints: MatchHint[] = [];
    const keyword = keywordIn(phrase, pattern);
    if (keyword) hints.push({ pull: PULLS.keyword, why: `has its keyword “${keyword}”` });
    if (named.has(pattern.name)) hints.push({ pull: PULLS.named, why: "the instruction names it" });
    else if (pattern.manual) hints.push({ pull: 0, bars: true, why: `used only when named, as /${pattern.name}` });
    const globs = files.length > 0 ? pattern.globs.filter((glob) => !CATCH_ALL.test(glob) && glob[0] !== "!") : [];
    if (globs.length > 0) {
      const excepted = pattern.globs.flatMap((glob) => (glob[0] === "!" ? glob.slice(1) : []));
      const file = files.find((path) => isPathAmong(globs, path) && !isPathAmong(excepted, path));
      const glob = file && globs.find((each) => isPathAmong([each], file));
      if (glob) hints.push({ pull: PULLS.glob, why: `${file} fits its glob ${glob}` });
      else if (paths.length > 0) hints.push({ pull: PULLS.otherFiles, why: `it is for ${pattern.globs.join(", ")}` });
    }
    if (scopes && pattern.scopes.length > 0) {
      const scope = pattern.scopes.find((each) => scopes.includes(each));
      if (scope) hints.push({ pull: PULLS.scope, why: `it is for the notes in ${scope}` });
      else hints.push({ pull: PULLS.otherScope, why: `it is for ${pattern.scopes.join(", ")}, not for this field` });
    }
    return hints;
  };
}

export function applyHints(score: number, hints: readonly MatchHint[]): number {
  return hints.reduce((now, { pull }) => now + pull * (pull > 0 ? Math.max(1 - now, 0) : now), score);
}
