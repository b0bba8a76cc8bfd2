import type { DriftEvidence } from "@fieldwork/core";
import { type DriftContext, type DriftDetector, fixOf, type SpanEdit, type Suspicion } from "../detector.ts";
import type { Document, Line } from "../documents/document.ts";
import { patternOfProse, type Span, type Token, tokensOf } from "../words.ts";

/** A sentence of a document as it is written, or a line of code. */
export interface ConflictSide extends Required<DriftEvidence> {
  isCode?: boolean;
  /** The model found that the code or other passages bear it out. */
  isBorneOut?: boolean;
  /** Its words without markup, and how they would read if the other side is right. */
  words?: string;
  mended?: string;
}

/** What a model has found cannot both hold. */
export interface FoundConflict {
  sides: ConflictSide[];
  why: string;
}

interface Placed extends Span {
  document: Document;
  line: Line;
  edit?: SpanEdit;
  /** The step that wrote it, or -1 if that is not known. */
  written: number;
}

/** The least run of whole words to replace, and then the same with a word more in front, which may tell it from a twin. */
function rewordings(words: string, mended: string): [old: string, text: string][] {
  const [from, to] = [tokensOf(words), tokensOf(mended)];
  let [head, tail] = [0, 0];
  const most = Math.min(from.length, to.length);
  while (head < most && from[head]?.text === to[head]?.text) head++;
  while (head + tail < most && from.at(-1 - tail)?.text === to.at(-1 - tail)?.text) tail++;
  const between = (text: string, tokens: Token[], first: number): string =>
    first < tokens.length - tail ? text.slice(tokens[first]?.start, tokens.at(-1 - tail)?.end) : "";
  return [head, head - 1]
    .map((first): [string, string] => [between(words, from, first), between(mended, to, first)])
    .filter(
      ([old, text], at) => head - at >= 0 && old !== "" && text !== "" && old !== text && !/[[\]<>`|]/.test(text),
    );
}

/** The line of a sentence that holds the words to change, or else its first. */
function placed({ documentAt, history }: DriftContext, side: ConflictSide): Placed | undefined {
  const document = side.isCode ? undefined : documentAt(side.file);
  const parts = side.quote.split("\n").flatMap((written, below) => {
    const [line, part] = [document?.lines[side.line - 1 + below], written.trim()];
    const start = line?.text.indexOf(part) ?? -1;
    return document && line && start >= 0 ? { document, line, start, end: start + part.length, part } : [];
  });
  for (const [old, text] of side.words && side.mended ? rewordings(side.words, side.mended) : []) {
    const pattern = patternOfProse(old);
    const [only, ...more] = parts.flatMap((each) =>
      [...each.part.matchAll(pattern)].map(({ index }) => ({ each, index })),
    );
    if (!only || more.length > 0) continue;
    const start = only.each.start + only.index;
    return {
      ...only.each,
      edit: { start, end: start + old.length, text },
      written: history.writtenAt(only.each.line.text, old),
    };
  }
  const [first] = parts;
  return first && { ...first, written: Math.max(...parts.map(({ line, part }) => history.writtenAt(line.text, part))) };
}

const nameOf = ({ file, line, quote }: DriftEvidence): string => JSON.stringify([file, line, quote]);
const proofOf = ({ isCode, isBorneOut }: ConflictSide): number => (isCode ? 2 : Number(isBorneOut ?? 0));

/** Code outweighs what the model has seen borne out, and that outweighs being newer. What either disproves loses every conflict. */
function suspicionOf(
  context: DriftContext,
  { sides, why }: FoundConflict,
  disproved: ReadonlySet<string>,
): Suspicion | undefined {
  const [stale, other] = sides
    .map((side) => ({ side, place: placed(context, side), proof: disproved.has(nameOf(side)) ? -1 : proofOf(side) }))
    .sort((a, b) => a.proof - b.proof || (a.place?.written ?? -1) - (b.place?.written ?? -1));
  if (!stale?.place || !other) return undefined;
  const { document, line, start, end, edit, written } = stale.place;
  const since = other.place?.written ?? -1;
  const reasons = [
    written !== since && (written < since ? "is newer" : "is older"),
    other.proof > stale.proof && "is right, by what else the model saw",
  ].filter(Boolean);
  const verdict =
    reasons.length > 0
      ? `The passage at ${other.side.file}:${other.side.line} ${reasons.join(written < since ? " and " : " but ")}.`
      : "History does not say which is newer.";
  const isSure = other.proof > stale.proof || written < since;
  return {
    kind: "conflict",
    document,
    line,
    start,
    end,
    why: other.side.isCode ? `${why}.` : `${why}. ${verdict}`,
    at: since < 0 ? undefined : Math.max(written, since),
    isProven: true,
    evidence: [other.side, stale.side].map(({ file, line, quote }) => ({ file, line, quote })),
    fix: edit && isSure ? fixOf(edit, edit.text, `“${line.text.slice(edit.start, edit.end)}”`) : undefined,
  };
}

/** The stale side of each conflict. None gets its fix from a passage that is itself stale. */
export const staleSides =
  (conflicts: readonly FoundConflict[]): DriftDetector =>
  (context) => {
    const disproved = new Set(
      conflicts.flatMap(({ sides }) =>
        sides.filter((side) => sides.some((other) => proofOf(other) > proofOf(side))).map(nameOf),
      ),
    );
    const suspicions = conflicts.flatMap((conflict) => suspicionOf(context, conflict, disproved) ?? []);
    const stale = new Set(suspicions.flatMap(({ evidence }) => evidence.slice(1).map(nameOf)));
    return suspicions.map((each) =>
      each.evidence.slice(0, 1).some((other) => stale.has(nameOf(other))) ? { ...each, fix: undefined } : each,
    );
  };
