import { diffArrays } from "diff";
import { lineEndingOf } from "./text.ts";

export type MergeSide = "mine" | "theirs";

/** Lines `start` to `end` of the base become `lines`. */
interface Edit {
  side: MergeSide;
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const MAX_EDITS = 5000;

function editsOf(base: string[], changed: string[], side: MergeSide): Edit[] {
  const parts = diffArrays(base, changed, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ side, start: 0, end: base.length, lines: changed }];
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const last = edits.at(-1);
    if (added && last?.end === at) last.lines.push(...value);
    else if (added || removed)
      edits.push({ side, start: at, end: added ? at : at + value.length, lines: added ? value : [] });
    if (!added) at += value.length;
  }
  return edits.flatMap((edit) =>
    edit.lines.length === edit.end - edit.start
      ? edit.lines.map((line, offset) => ({
          side,
          start: edit.start + offset,
          end: edit.start + offset + 1,
          lines: [line],
        }))
      : edit,
  );
}

/** Lines of the base that either side changed, with each side's version of them. */
interface Region extends Record<MergeSide, string> {
  start: number;
  end: number;
  /** The side whose change stands. Absent if they are in conflict. */
  changer?: MergeSide;
}

function applied(original: string[], start: number, end: number, edits: readonly Omit<Edit, "side">[]): string {
  const pieces: string[] = [];
  let at = start;
  for (const edit of edits) {
    pieces.push(original.slice(at, edit.start).join(""), edit.lines.join(""));
    at = edit.end;
  }
  pieces.push(original.slice(at, end).join(""));
  // One side's last line may lack its line break, while the other side adds lines after it.
  const filled = pieces.filter((piece) => piece !== "");
  const ended = (piece: string, rank: number): string =>
    rank === filled.length - 1 || piece.endsWith("\n") ? piece : piece + lineEndingOf(original[0] ?? "");
  return filled.map(ended).join("");
}

function regionsOf(original: string[], mine: string, theirs: string): Region[] {
  const edits = [...editsOf(original, linesOf(mine), "mine"), ...editsOf(original, linesOf(theirs), "theirs")];
  edits.sort((a, b) => a.start - b.start || a.end - b.end);
  const groups: { start: number; end: number; edits: Edit[] }[] = [];
  for (const edit of edits) {
    const last = groups.at(-1);
    if (last && (edit.start < last.end || (edit.end === last.end && last.start === last.end))) {
      last.end = Math.max(last.end, edit.end);
      last.edits.push(edit);
    } else groups.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return groups.map(({ start, end, edits }) => {
    const [mine = "", theirs = ""] = ["mine", "theirs"].map((side) =>
      applied(
        original,
        start,
        end,
        edits.filter((edit) => edit.side === side),
      ),
    );
    const isContested = new Set(edits.map(({ side }) => side)).size > 1 && mine !== theirs;
    return { start, end, mine, theirs, changer: isContested ? undefined : edits[0]?.side };
  });
}

/** Each side's version of the lines over which a winner decides. `line` is where they begin in `mine`. */
export function contestedLines(
  base: string,
  mine: string,
  theirs: string,
): (Record<MergeSide, string> & { line: number })[] {
  let shift = 1;
  return regionsOf(linesOf(base), mine, theirs).flatMap(({ start, end, changer, ...versions }) => {
    const line = start + shift;
    shift += linesOf(versions.mine).length - (end - start);
    return changer ? [] : { line, ...versions };
  });
}

/**
 * A three-way merge by line, in which `winner` takes the lines that both sides changed; with no winner, such lines
 * make it undefined. Git's own merge treats neighbouring lines as one conflict, so picking a side there would also
 * discard the other side's edit of the next front matter key.
 */
export function mergeText(base: string, mine: string, theirs: string, winner?: MergeSide): string | undefined {
  const original = linesOf(base);
  const settled: Omit<Edit, "side">[] = [];
  for (const region of regionsOf(original, mine, theirs)) {
    const side = region.changer ?? winner;
    if (!side) return undefined;
    settled.push({ start: region.start, end: region.end, lines: [region[side]] });
  }
  return applied(original, 0, original.length, settled);
}
