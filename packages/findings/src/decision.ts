import { FieldworkError, placeOf, withoutWhitespace } from "@fieldwork/core";
import { lowerWords } from "@fieldwork/text";
import { editOf, likeness, ownLine } from "./edits.ts";
import type { Decision, OpenFinding, Side } from "./finding.ts";

/** A verb as the command line gives it. */
export interface Verb {
  /** The side that is right, as `file` or `file:line`, from the top of the repository. */
  keep?: string;
  text?: string;
  fix?: boolean;
  both?: boolean;
}

export const holdsLine = ({ line, text }: Side, wanted: number): boolean =>
  wanted >= line && wanted < line + text.split("\n").length;

function sideNamed({ sides }: OpenFinding, name: string): Side {
  const [, file, line] = /^(.*?)(?::(\d+))?$/s.exec(name) ?? [];
  const [side, ...more] = sides.filter((each) => each.file === file && (!line || holdsLine(each, Number(line))));
  if (side && more.length === 0) return side;
  throw new FieldworkError("USAGE", side ? `Both sides are in ${file}.` : `${name} is no side of this finding.`, {
    hint: `Use --keep with ${sides.map(placeOf).join(" or ")}.`,
  });
}

/** Where no side was named, a line is for the side that it disagrees with, and failing that for the one that it is like. */
function sideFor({ sides, isFirstStale }: OpenFinding, text: string): Side {
  const [first, second] = sides;
  if (!second || isFirstStale) return first;
  const agreesWith = (side: Side, other: Side): boolean => {
    const stale = new Set(lowerWords(other.rewrite?.from ?? ""));
    const words = lowerWords(other.rewrite?.to ?? "").filter((word) => !stale.has(word));
    const typed = new Set(lowerWords(text));
    return (
      withoutWhitespace(text).includes(withoutWhitespace(side.quote)) ||
      (words.length > 0 && words.every((word) => typed.has(word)))
    );
  };
  const [withFirst, withSecond] = [agreesWith(first, second), agreesWith(second, first)];
  if (withFirst !== withSecond) return withFirst ? second : first;
  return likeness(second.quote, text) > likeness(first.quote, text) ? second : first;
}

export function decisionOf(finding: OpenFinding, { keep, text, fix, both }: Verb): Decision {
  const { kind, sides } = finding;
  if (both) return { stands: true };
  if (kind === "question") {
    if (text !== undefined) return { answer: text };
    throw new FieldworkError("USAGE", "This is a question.", {
      hint: "Answer it with --text, or close it with --both.",
    });
  }
  if (kind === "stale" && keep === finding.file) return { stands: true };
  // What speaks against a stale line is its evidence.
  const isEvidence = kind === "stale" && finding.evidence.some(({ file }) => file === keep);
  const kept = keep === undefined || isEvidence ? undefined : sideNamed(finding, keep);
  if (fix && kind === "conflict" && !finding.isFirstStale)
    throw new FieldworkError("USAGE", "Nothing shows which side is right.", {
      hint: `Use --keep with ${sides.map(placeOf).join(" or ")}.`,
    });
  const side = kept ? sides.find((each) => each !== kept) : sideFor(finding, text ?? "");
  if (!side) return { stands: true };
  if (side.isCode)
    throw new FieldworkError("USAGE", `The other side is code, at ${placeOf(side)}.`, {
      hint: "Change it in your editor. The finding closes when it does.",
    });
  if (text !== undefined) return { edit: kind === "stale" ? editOf(side, text) : ownLine(side, text) };
  if (side.rewrite) return { edit: side.rewrite };
  throw new FieldworkError("USAGE", `It is not plain how ${placeOf(side)} should read. It says:\n${side.text}`, {
    hint: "Add --text with the line as it should read.",
  });
}
