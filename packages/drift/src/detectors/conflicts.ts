import type { DriftEvidence } from "@fieldwork/core";
import { type DriftContext, type DriftDetector, fixOf, type SpanEdit, type Suspicion } from "../detector.ts";
import type { Document, Line } from "../documents/document.ts";
import { escapeRegExp, type Span, type Token, tokensOf } from "../words.ts";

/** A sentence of a document as it is written, or a line of code. */
export interface ConflictSide extends Required<DriftEvidence> {
  isCode?: boolean;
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
    // A link's words are left alone, since its address would still lead to the old thing.
    const pattern = new RegExp(`(?<![\\w/#-])${escapeRegExp(old).replaceAll("'", "['’]")}(?![\\w/]|[^[]*\\][([])`, "g");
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

/** The older side of a conflict is the stale one, and so is prose against code. Where history cannot tell, there is no fix. */
export const staleSides =
  (conflicts: readonly FoundConflict[]): DriftDetector =>
  (context) =>
    conflicts.flatMap(({ sides, why }): Suspicion[] => {
      const [stale, other] = sides
        .map((side) => ({ side, place: placed(context, side) }))
        .sort((a, b) => (a.place?.written ?? Number.MAX_VALUE) - (b.place?.written ?? Number.MAX_VALUE));
      if (!stale?.place || !other) return [];
      const { document, line, start, end, edit, written } = stale.place;
      const newer = other.place?.written ?? -1;
      const isOlder = written < newer;
      const order = other.side.isCode
        ? ""
        : isOlder
          ? " This side is the older."
          : " History does not say which is newer.";
      const fix =
        edit && (isOlder || other.side.isCode)
          ? fixOf(edit, edit.text, `“${line.text.slice(edit.start, edit.end)}”`)
          : undefined;
      const evidence = [other.side, stale.side].map(({ file, line, quote }) => ({ file, line, quote }));
      return [
        {
          kind: "conflict",
          document,
          line,
          start,
          end,
          why: `${why}.${order}`,
          at: isOlder ? newer : undefined,
          isProven: true,
          evidence,
          fix,
        },
      ];
    });
