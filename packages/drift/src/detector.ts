import type { DriftEvidence, DriftKind } from "@fieldwork/core/drift";
import { type Document, type Line, wordsIn } from "./documents/document.ts";
import type { History } from "./history/history.ts";
import type { Code } from "./tree/code.ts";
import type { Tree } from "./tree/tree.ts";
import { escaped, type Span } from "./words.ts";

/** All that a detector may know. */
export interface Evidence {
  tree: Tree;
  code: Code;
  history: History;
  /** The addresses of the repository's remotes. */
  remotes: readonly string[];
  /** The documents that are held to the present. */
  documents: readonly Document[];
  /** Any document, held to the present or not. */
  documentAt(path: string): Document | undefined;
  /** The history is that of one change, and only what it left behind is wanted. */
  isChange: boolean;
  /** False for a line of a document whose links and paths that change cannot bear on. */
  reaches(path: string, text: string): boolean;
  /** The last step that wrote these words in a document. */
  lastUse(words: string): number;
  /** A line that has outlived a change for long is more likely to be right, so it takes more to accuse it. */
  isRecent(step: number): boolean;
}

export interface Replacement extends Span {
  text: string;
}

/** Some words of a line that a detector holds to be stale. */
export interface Suspicion extends Span {
  kind: DriftKind;
  document: Document;
  line: Line;
  why: string;
  /** The step that made them untrue. Words that were never true have none. */
  at?: number;
  evidence: DriftEvidence[];
  /** The files as they are today bear it out. Other suspicions rest on words being the same as in an old change. */
  isProven?: boolean;
  /** `what` completes "Update … in README.md". */
  fix?: { replacements: Replacement[]; what: string };
}

export type Detector = (evidence: Evidence) => Suspicion[];

export const fixOf = (span: Span, text: string | undefined, what: string): Suspicion["fix"] =>
  text === undefined ? undefined : { replacements: [{ start: span.start, end: span.end, text }], what };

type Check<T> = (document: Document, line: Line) => T[];

/** Runs a check on the lines that a reader sees. `hint` is a quick test that every line of interest passes. */
export function eachLine<T>({ documents }: Evidence, hint: RegExp, check: Check<T>): T[] {
  const found: T[] = [];
  for (const document of documents)
    if (hint.test(document.text))
      for (const line of document.lines)
        if (line.kind !== "hidden" && hint.test(line.text)) found.push(...check(document, line));
  return found;
}

/** One pattern finds a few words sooner than a look-up of every word does. */
const FEW_WORDS = 200;

/** The same for the lines that hold one of these words. */
export function eachLineWith<T>(evidence: Evidence, words: ReadonlyMap<string, unknown>, check: Check<T>): T[] {
  if (words.size === 0) return [];
  const isMany = words.size > FEW_WORDS;
  return eachLine(evidence, isMany ? /\w/ : new RegExp([...words.keys()].map(escaped).join("|")), (document, line) =>
    wordsIn(line).some((word) => words.has(word)) ? check(document, line) : [],
  );
}
