import type { Span } from "../words.ts";
import type { Document, DocumentSection, Line } from "./document.ts";

const PAST_SECTION =
  /^\W*(?:change ?log|(?:version |revision )?history|release notes|what'?s new|recent changes|breaking changes?|deprecat|removed|legacy|planned|to-?do\b|roadmap|future|before\W*$|old\b|v?\d+\.\d+\.\d+|v\d+\.\d)|\b(?:migrat(?:ing|e|ion)|upgrad(?:ing|e)) (?:from|to|guide|notes|path)|^\W*(?:migration|migrating|upgrading)\W*$/i;

const UNDONE = "removed|renamed|replaced|moved|dropped|deleted";
const PAST_TENSE = new RegExp(
  [
    // In "check that nothing was broken", the tense is not the sentence's own.
    "(?<!\\b(?:that|if|when|whether|because|unless|once|what|after|sure) (?:\\S+ ){0,4})\\b(?:was|were|had)\\b",
    "(?<=\\b(?:it|this|that|we|which|they|you|there) |` )used to",
    "\\b(?:previously|formerly|originally|historically|no longer|deprecated|legacy|obsolete|the old|prior to|as of)\\b",
    `\\b(?:been|now|we) (?:${UNDONE}|gone|switched)|\\b(?:is|are) gone|\\bwe used`,
    `\\b(?:${UNDONE}|migrated|added|introduced|changed) (?:(?:in|since) (?:version |v?\\d|favou?r)|from)`,
    "\\b(?:older|earlier|previous|prior) (?:versions?|releases?)",
    "\\b(?:before|until|since) (?:version |v)?\\d|\\bin (?:version |v)\\d",
    `^\\W*(?:${UNDONE}|added|before:|old:)`,
  ].join("|"),
  "i",
);

const isPast = (section: DocumentSection | undefined): boolean =>
  section !== undefined && (PAST_SECTION.test(section.title) || isPast(section.parent));

/** The sentence around a span, which may begin and end on other lines. For code, it is the one that leads into the block. */
export function sentenceAround({ lines }: Document, line: Line, { start, end }: Span): string {
  const END = /[.!?](?:\s+|$)(?<!e\.g\.\s*|i\.e\.\s*)/;
  if (line.block !== undefined) {
    const lead = lines.slice(Math.max(line.block - 3, 0), line.block - 1).findLast(({ text }) => text.trim());
    const comments = [lines[line.number - 2], line].map(
      (each) => /(?:^|\s)(?:#|\/\/)\s(.*)/.exec(each?.text ?? "")?.[1] ?? "",
    );
    return [lead?.kind === "text" ? lead.text.split(END).findLast(Boolean) : "", ...comments].join("\n").trim();
  }
  const runsOn = (next: Line | undefined): next is Line =>
    next?.kind === "text" && /^[\s>]*(?!\d+[.)]\s)[\w`[("]/.test(next.text);
  const [above, below] = [lines[line.number - 2], lines[line.number]];
  const before = `${runsOn(line) && above?.kind === "text" && above.number !== above.section?.line ? above.text : ""} ${lines[line.number - 1]?.text.slice(0, start)}`;
  const after = `${lines[line.number - 1]?.text.slice(end)} ${runsOn(below) ? below.text : ""}`;
  return `${before.split(END).at(-1)} ${after.split(END)[0]}`;
}

/** Whether these words tell how things once were, may one day be, or how they should not be. */
export function tellsOfThePast(document: Document, line: Line, span: Span): boolean {
  if (
    isPast(line.section) ||
    line.language === "diff" ||
    /~~.+~~|❌|^\W*(?:bad|wrong|incorrect)\W*:|^\s*[-*] \[x\]/i.test(line.text)
  )
    return true;
  return PAST_TENSE.test(sentenceAround(document, line, span).replace(/`[^`]*`|\]\([^)]*\)/g, "``"));
}
