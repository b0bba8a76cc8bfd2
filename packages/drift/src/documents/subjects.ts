import { isFiller, partsOf, wordsOf } from "../words.ts";
import type { Document, Line } from "./document.ts";

/** Pages about two of these often run side by side, with values that are meant to differ. */
const VARIANTS = new Set(
  wordsOf(`production prod staging stage development dev test testing local sandbox windows linux mac macos ios android
  aws azure gcp free pro enterprise client server frontend backend us uk eu`),
);

const titlesOf = ({ path, sections }: Document, line?: Line): Set<string> =>
  new Set(partsOf(`${path} ${sections[0]?.title} ${line?.section?.title}`).filter((word) => !isFiller(word)));

/**
 * Whether a line that was changed in one document speaks of something that this line does not: of another variant, of
 * somebody whom this document never names, or, in the words that changed, of its own page's subject.
 */
export function differInSubject(
  document: Document,
  line: Line,
  other: Document,
  changed: { text: string; old: string; next: string },
): boolean {
  const there = other.lines.find(({ text }) => text.trim() === changed.text);
  const [ours, theirs] = [titlesOf(document, line), titlesOf(other, there)];
  const only = (a: Set<string>, b: Set<string>): string[] => [...a].filter((word) => !b.has(word));
  const [oursOnly, theirsOnly] = [only(ours, theirs), only(theirs, ours)];
  if ([oursOnly, theirsOnly].every((words) => words.some((word) => VARIANTS.has(word)))) return true;
  const names = (words: string[], text: string): boolean =>
    partsOf(text).some((part) => part.length > 2 && words.includes(part));
  if (
    names(
      [...titlesOf(other)].filter((word) => !ours.has(word)),
      changed.next,
    ) ||
    names(
      [...titlesOf(document)].filter((word) => !theirs.has(word)),
      changed.old,
    )
  )
    return true;
  const proper =
    changed.text
      .replace(changed.next, "")
      .replace(/`[^`]*`|\]\([^)]*\)/g, "")
      .match(/\b[A-Z]{2,}\b|(?<=[a-z,] )[A-Z][a-z]+/g) ?? [];
  return proper.some((name) => !document.text.includes(name));
}
