import { type Entry, memo } from "@fieldwork/core";
import { type DocumentSection, parseDocument } from "@fieldwork/drift/documents/document";
import { head } from "@fieldwork/text";

/** Paragraphs are joined up to this length. The embedding model blurs a longer text, and a reader skims it. */
const PASSAGE_CHARS = 500;
/** A shorter one, such as a lead-in or a caption, says nothing alone, and stays with what follows. */
const SHORTEST = 80;
/** A longer paragraph is cut, since the model reads only about this much. */
const LONGEST = 900;

/** Some neighbouring paragraphs of one section. */
export interface SearchPassage {
  /** Its offset in the note's text, and its line there, from 1. */
  start: number;
  line: number;
  /** As it is written. */
  text: string;
  /** What it is found by: the headings above it, and its words without markup. */
  reading: string;
}

const MARKUP =
  /!\[[^[\]\n]{0,200}(?=\]\()|\]\([^()\n]{0,2000}\)|^ {0,3}\[[^[\]^\n]{1,200}\]: .*|<!--[^>]{0,2000}>|<\/?[a-z][^<>\n]{0,500}>|https?:\/\/\S+|[*`|[\]]|(?<!\w)#+|-{3,}/gim;

const plain = (markdown: string): string => markdown.replace(MARKUP, " ").replace(/\s+/g, " ").trim();

const titlesOf = (section: DocumentSection | undefined): string[] =>
  section ? [...titlesOf(section.parent), plain(head(section.title, 200))] : [];

interface Paragraph {
  start: number;
  end: number;
  line: number;
  section: DocumentSection | undefined;
  isHeading: boolean;
}

function paragraphsOf(path: string, whole: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let [offset, runsOn] = [0, false];
  for (const { number: line, text, section } of parseDocument(path, whole).lines) {
    const isHeading = section?.line === line;
    let start = whole.indexOf(text, offset);
    offset = start + text.length;
    if (text.trim() === "") runsOn = false;
    else
      while (start < offset) {
        const end = start + head(whole.slice(start, Math.min(start + LONGEST + 1, offset)), LONGEST).length;
        const last = paragraphs.at(-1);
        if (last && runsOn && !isHeading && last.end - last.start < PASSAGE_CHARS && end - last.start <= LONGEST)
          last.end = end;
        else paragraphs.push({ start, end, line, section, isHeading });
        [start, runsOn] = [end, !isHeading];
      }
  }
  return paragraphs;
}

function cut({ record: { path, chunk }, body: { text: whole = "", title } }: Entry): SearchPassage[] {
  const runs: (Paragraph & { words: string })[] = [];
  for (const paragraph of paragraphsOf(path, whole)) {
    const words = paragraph.isHeading ? "" : plain(whole.slice(paragraph.start, paragraph.end));
    const last = runs.at(-1);
    const fits = last && (last.words.length < SHORTEST || last.words.length + words.length <= PASSAGE_CHARS);
    const isNear = last && paragraph.end - last.start <= 2 * LONGEST;
    if (fits && isNear && last.section === paragraph.section)
      Object.assign(last, { end: paragraph.end, words: `${last.words} ${words}`.trim() });
    else runs.push({ ...paragraph, words });
  }
  const name = runs.some(({ section }) => section?.level === 1) ? "" : (chunk?.name ?? "").replace(/[-_]/g, " ");
  const pageTitle = typeof title === "string" ? head(title, 200) : name;
  const worded = runs.filter(({ words }) => words !== "");
  return (worded.length > 0 ? worded : runs).map(({ start, end, line, section, words }) => {
    const subject = [...new Set([pageTitle, ...titlesOf(section)])].filter(Boolean).join(" > ");
    return { start, line, text: whole.slice(start, end), reading: `${subject}: ${words}` };
  });
}

const known = new WeakMap<Entry["body"], SearchPassage[]>();

/** A note's passages, in order. A change to how they are cut needs a new `VERSION` in `meaning/vector-file.ts`. */
export const searchPassages = (entry: Entry): SearchPassage[] => memo(known, entry.body, () => cut(entry));
