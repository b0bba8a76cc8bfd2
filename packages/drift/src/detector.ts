import type { DriftEvidence, DriftKind } from "@fieldwork/core";
import { escapeRegExp } from "@fieldwork/core";
import { type Document, type Line, wordsIn } from "./documents/document.ts";
import type { History } from "./history/history.ts";
import type { CodeSearch } from "./tree/code.ts";
import type { Tree } from "./tree/tree.ts";
import type { Span } from "./words.ts";

/** All that a detector may know. */
export interface DriftContext {
  tree: Tree;
  code: CodeSearch;
  history: History;
  /** The addresses of the repository's remotes. */
  remotes: readonly string[];
  /** The documents to check. Records of the past, such as changelogs, are not among them. */
  documents: readonly Document[];
  /** Any document, whether it is checked or not. */
  documentAt(path: string): Document | undefined;
  /** The history is a single change, and only the drift that it caused is wanted. */
  isChange: boolean;
  /** False for a line whose links and paths the change cannot have broken. */
  mayAffect(path: string, text: string): boolean;
  /** The last step that wrote these words in a document. */
  lastUse(words: string): number;
  /** Detectors need more proof for an older change, since a line that has survived it is more likely to be right. */
  isRecent(step: number): boolean;
}

export interface SpanEdit extends Span {
  text: string;
}

/** A span of a line that a detector considers stale. */
export interface Suspicion extends Span {
  kind: DriftKind;
  document: Document;
  line: Line;
  why: string;
  /** The step that made them untrue. Words that were never true have none. */
  at?: number;
  evidence: DriftEvidence[];
  /** The present files prove it. Other suspicions rest only on the words matching those of an old change. */
  isProven?: boolean;
  /** `what` completes "Update … in README.md". */
  fix?: { replacements: SpanEdit[]; what: string };
}

// A false finding costs more than a missed one, so a detector reports nothing where it cannot tell.
export type DriftDetector = (context: DriftContext) => Suspicion[];

export const fixOf = (span: Span, text: string | undefined, what: string): Suspicion["fix"] =>
  text === undefined ? undefined : { replacements: [{ start: span.start, end: span.end, text }], what };

type Check<T> = (document: Document, line: Line) => T[];

/** Runs a check on the lines that a reader sees. `hint` is a quick test that every line of interest passes. */
export function eachLine<T>({ documents }: DriftContext, hint: RegExp, check: Check<T>): T[] {
  const found: T[] = [];
  for (const document of documents)
    if (hint.test(document.text))
      for (const line of document.lines)
        if (line.kind !== "hidden" && hint.test(line.text)) found.push(...check(document, line));
  return found;
}

/** Up to this many words, one regular expression finds the lines faster than looking up each of their words. */
const FEW_WORDS = 200;

/** Runs a check on the visible lines that contain one of these words. */
export function eachLineWith<T>(context: DriftContext, words: ReadonlyMap<string, unknown>, check: Check<T>): T[] {
  if (words.size === 0) return [];
  const isMany = words.size > FEW_WORDS;
  return eachLine(
    context,
    isMany ? /\w/ : new RegExp([...words.keys()].map(escapeRegExp).join("|")),
    (document, line) => (wordsIn(line).some((word) => words.has(word)) ? check(document, line) : []),
  );
}
