import { sumOf, unitLength } from "@fieldwork/core";
import { type Pattern, wordsOfName } from "./pattern.ts";

/** The texts by which a pattern is found. */
export interface PatternProfile {
  pattern: Pattern;
  whole: string;
  /** Its name, and each thing that its description says that it does. */
  clauses: string[];
  /** Its author's examples, then the instructions of its accepted uses. */
  examples: string[];
  /** All of these texts joined, for the keyword index. */
  wording: string;
}

const MAX = { chars: 2000, clauses: 16, examples: 24 };
const BETWEEN_CLAUSES = /[.,;:!?](?:\s+|$)|\s(?:and|or)\s/;

/** `learned` are instructions on which it succeeded, the newest first. */
export function profileOf(pattern: Pattern, learned: readonly string[] = []): PatternProfile {
  // A name such as `p-17` says nothing.
  const name = /\p{L}{3}/u.test(pattern.name) ? wordsOfName(pattern.name) : "";
  const said = `${pattern.description} ${pattern.when}`.trim().slice(0, MAX.chars);
  const clauses = [name, pattern.keywords.join(", "), ...said.split(BETWEEN_CLAUSES)].map((clause) => clause.trim());
  const examples = [...new Set([...pattern.examples, ...learned])].slice(0, MAX.examples);
  return {
    pattern,
    whole: name ? `${name}: ${said}` : said,
    clauses: [...new Set(clauses.filter(Boolean))].slice(0, MAX.clauses),
    examples,
    wording: [name, said, ...pattern.keywords, ...examples.map((example) => example.slice(0, 300))].join("\n"),
  };
}

export const textsOf = ({ whole, clauses, examples }: PatternProfile): string[] => [whole, ...clauses, ...examples];

/** A pattern's vector, from the vectors of `textsOf`. The description, the clauses and the examples weigh the same. */
export function meaningOf({ clauses }: PatternProfile, vectors: readonly Float32Array[]): Float32Array {
  const groups = [vectors.slice(0, 1), vectors.slice(1, 1 + clauses.length), vectors.slice(1 + clauses.length)];
  return unitLength(sumOf(groups.filter((group) => group.length > 0).map((group) => unitLength(sumOf(group)))));
}
