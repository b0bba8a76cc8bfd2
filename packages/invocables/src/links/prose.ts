import { head } from "@fieldwork/text";
import MarkdownIt from "markdown-it";

/** A paragraph or a table row of a note. */
export interface Paragraph {
  /** Where it starts in the note's text. */
  start: number;
  written: string;
  /** As long as `written`, with `COVER` for each character that no new link may take in. */
  open: string;
}

const COVER = "\0";
const NOTE_CHARS = 300_000;
const blocks = new MarkdownIt({ html: true }).disable(["inline", "text_join"]);

/** Code, comments, links and images of every form, tags, templates, addresses and struck-out text. */
const MARKUP = new RegExp(
  [
    /(?<!`)(`{1,16})(?!`)[\s\S]{1,2000}?(?<!`)\1(?!`)/,
    /<!--[\s\S]{0,2000}?-->/,
    /<(?:a|code|kbd)\b[\s\S]{0,2000}?<\/(?:a|code|kbd)>/,
    /\[(?:[^[\]]|\[[^[\]]{0,500}\]){0,500}\](?:\((?:[^()]|\([^()]{0,500}\)){0,2000}\))?/,
    /<[^<>]{1,500}>|\{[^{}]{1,500}\}|~~[^~]{1,2000}~~/,
    /\bhttps?:\S{1,2000}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** The running text of a note: no headings, code blocks or HTML blocks. */
export function paragraphsOf(whole: string): Paragraph[] {
  const text = head(whole, NOTE_CHARS);
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  return blocks.parse(text, {}).flatMap(({ type, map }, at, tokens) => {
    const isRow = type === "tr_open" && tokens[at - 1]?.type !== "thead_open";
    if (!map || (type !== "paragraph_open" && !isRow)) return [];
    const start = starts[map[0]] ?? 0;
    const written = text.slice(start, starts[map[1]]);
    return { start, written, open: written.replace(MARKUP, ({ length }) => COVER.repeat(length)) };
  });
}

/** The heading that opens a note, whatever its level, unless a later one is its equal. */
export function soleHeadingOf(text: string): string | undefined {
  const tokens = blocks.parse(head(text, NOTE_CHARS), {});
  const [first, ...later] = tokens.filter(({ type }) => type === "heading_open");
  return first && later.every(({ tag }) => tag > first.tag) ? tokens[tokens.indexOf(first) + 1]?.content : undefined;
}
