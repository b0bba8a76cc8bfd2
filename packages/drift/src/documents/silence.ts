import { type DriftKind, memo } from "@fieldwork/core";
import { grouped } from "../words.ts";
import { type Document, isInCode, type Line } from "./document.ts";

const COMMENT = /(?:<!--|\{\/\*)\s*drift-ignore(-file)?((?:[\s,]+[a-z]+)*)\s*(?::.*?)?(?:-->|\*\/\})/g;
const WHOLE_FILE = 0;

const known = new WeakMap<Document, Map<number, string[][]>>();

/** The kinds that each comment names, by the number of the line that it silences. */
function silencesIn({ lines }: Document): Map<number, string[][]> {
  return grouped(
    lines.flatMap((line) =>
      [...line.text.matchAll(COMMENT)].flatMap(({ 0: comment, 1: wholeFile, 2: kinds = "", index }) => {
        if (isInCode(line, { start: index, end: index + comment.length })) return [];
        let { number } = line;
        if (line.text.trim() === comment) while (lines[number++]?.text.trim() === "");
        return [[wholeFile ? WHOLE_FILE : number, kinds.match(/[a-z]+/g) ?? []] as [number, string[]]];
      }),
    ),
  );
}

/**
 * `<!-- drift-ignore -->` silences its own line or, standing alone, the next line or code block.
 * `<!-- drift-ignore-file -->` silences the file. Kinds may follow either, and then a colon and a reason.
 */
export function isSilenced(document: Document, { number, block = number }: Line, kind: DriftKind): boolean {
  const silences = memo(known, document, () => silencesIn(document));
  return [WHOLE_FILE, number, block].some((at) =>
    silences.get(at)?.some((kinds) => kinds.length === 0 || kinds.includes(kind)),
  );
}
