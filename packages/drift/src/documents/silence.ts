import type { DriftKind } from "@fieldwork/core/drift";
import { type Document, isInCode } from "./document.ts";

const COMMENT = /(?:<!--|\{\/\*)\s*drift-ignore(-file)?((?:[\s,]+[a-z]+)*)\s*(?::.*?)?(?:-->|\*\/\})/g;

/**
 * `<!-- drift-ignore -->` silences its own line or, standing alone, the next line or code block.
 * `<!-- drift-ignore-file -->` silences the file. Kinds may follow either, and then a colon and a reason.
 */
export function isSilenced({ lines, text }: Document, number: number, kind: DriftKind): boolean {
  if (!text.includes("drift-ignore")) return false;
  return lines.some((line) =>
    [...line.text.matchAll(COMMENT)].some(({ 0: comment, 1: wholeFile, 2: kinds = "", index }) => {
      if (isInCode(line, { start: index, end: index + comment.length })) return false;
      if (kinds !== "" && !kinds.split(/[\s,]+/).includes(kind)) return false;
      if (wholeFile || line.number === number) return true;
      const next = line.text.trim() === comment ? lines.slice(line.number).find((each) => each.text.trim()) : undefined;
      return next !== undefined && (next.number === number || next.number === lines[number - 1]?.block);
    }),
  );
}
