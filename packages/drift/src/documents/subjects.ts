import { isFiller, partsOf, splitWords } from "../words.ts";
import type { Document, Line } from "./document.ts";

/** Variants of a product. Pages about two of them often run in parallel, with values that are meant to differ. */
const VARIANTS = new Set(
  splitWords(`production prod staging stage development dev test testing local sandbox windows linux mac macos ios android
  aws azure gcp free pro enterprise client server frontend backend us uk eu`),
);

const titlesOf = ({ path, sections }: Document, line?: Line): Set<string> =>
  new Set(partsOf(`${path} ${sections[0]?.title} ${line?.section?.title}`).filter((word) => !isFiller(word)));

/**
 * Whether a changed line in `other` is about something else than `line`: another variant, a proper name that this
 * document never uses, or the subject of its own page.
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
  const namesSubject = (text: string, page: Document, shared: Set<string>): boolean =>
    partsOf(text).some((part) => part.length > 2 && only(titlesOf(page), shared).includes(part));
  if (namesSubject(changed.next, other, ours) || namesSubject(changed.old, document, theirs)) return true;
  const proper =
    changed.text
      .replace(changed.next, "")
      .replace(/`[^`]*`|\]\([^)]*\)/g, "")
      .match(/\b[A-Z]{2,}\b|(?<=[a-z,] )[A-Z][a-z]+/g) ?? [];
  return proper.some((name) => !document.text.includes(name));
}
