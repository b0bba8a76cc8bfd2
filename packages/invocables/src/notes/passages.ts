import { head, sentencesOf } from "@fieldwork/text";
import MarkdownIt from "markdown-it";
import { unwrap } from "./wrappers.ts";

/** A sentence or a table row. */
export interface Passage {
  /** A verbatim substring of the note. */
  quote: string;
  /** The same without markup. A table row reads as "header: cell, header: cell". */
  text: string;
  /** Where it starts in the note's text, from 1. */
  line: number;
  /** The headings above it, outermost first, without the note's title. */
  headings: string[];
  /** The sentence that introduces its list or table, or "". */
  lead: string;
  /** Passages of one paragraph have the same number. */
  block: number;
  form: "prose" | "item" | "step" | "row";
}

export interface Outline {
  title?: string;
  passages: Passage[];
}

const markdown = new MarkdownIt({ html: true });
/** Finds the blocks. Each sentence is parsed on its own afterwards. */
const blocks = new MarkdownIt({ html: true }).disable(["inline", "text_join"]);
const NOTE_CHARS = 300_000;
const PASSAGE_CHARS = 700;

/** "REQ-12:" and "3.2.1" number a statement. Read as part of it, they would set it apart from every other. */
const SERIAL =
  /^\[?(?:[A-Z][A-Z_-]{0,15}\d{1,6}(?:[.-]\d{1,4}){0,5}|\d{1,3}(?:\.\d{1,3}){1,5})\]?[:.)]? (?:[-–] )?(?=\p{Lu}\p{Ll}|A |_)/u;

function withoutMarkup(source: string): string {
  // Most sentences have none, and then stay a view of the note's text rather than a copy.
  if (!/[\\`*_~[<&\0]/.test(source)) return source;
  return (markdown.parseInline(source, {})[0]?.children ?? [])
    .map(({ type, content }) => (/^(?:text|code_inline)/.test(type) ? content : type.endsWith("break") ? " " : ""))
    .join("");
}

function plain(source: string): string {
  const unlinked = head(source, 2 * PASSAGE_CHARS)
    .replace(/\n[ \t>]+/g, "\n")
    .replace(/\\$/, "")
    .replace(/<\/t[dh]>|<br ?\/?>/gi, " ")
    .replace(/~~[^~]{1,700}~~/g, "")
    .replace(/\[\[(?:[^[\]|]{1,200}\|)?([^[\]|]{1,200})\]\]/g, "$1");
  return withoutMarkup(unlinked)
    .replace(/https?:\/\/\S+|\*\*/g, "")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim()
    .replace(SERIAL, "");
}

/** Lines such as "Owner: platform" stand alone, though markdown joins them to their neighbours. */
const LABELLED_LINE = /\n(?=[*_]{0,2}[A-Z][\w -]{1,20}[*_]{0,2}:[*_]{0,2} )/;

/** So do requirements that are written one a line, with or without a full stop. */
const REQUIREMENT_LINE =
  /\n(?<=\bshall\b[^\n]{0,700}\n)(?=(?:\W{0,3}[A-Z]{1,8}[_-]?\d|\d+\.\d|The |An? |All |Each )[^\n]{0,300}\bshall\b)/;

/** Reads a note's prose. Code blocks, comments, images and struck-out text say nothing. */
export function outlineOf(text: string): Outline {
  const { lines, numbers, unwrapped } = unwrap(head(text, NOTE_CHARS).split(/\r\n?|\n/));
  const tokens = blocks.parse(unwrapped.join("\n"), {});
  const outline: Outline = { passages: [] };
  const headings: string[] = [];
  const lists: { form: Passage["form"]; lead: string }[] = [];
  let above: string[] = [];
  let header: string[] = [];
  let previous = "";

  const add = (quote: string, plainText: string, block: number, below: number, isRow = false): void => {
    if (!/\p{L}/u.test(plainText)) return;
    const { form: within = "prose", lead = "" } = lists.at(-1) ?? {};
    const form = within === "row" && !isRow ? "item" : within;
    previous = head(plainText, PASSAGE_CHARS);
    outline.passages.push({
      quote: head(quote, PASSAGE_CHARS),
      text: previous,
      line: numbers[(tokens[block]?.map?.[0] ?? 0) + below] ?? 1,
      lead,
      block,
      form,
      headings: above,
    });
  };

  tokens.forEach((token, at) => {
    const content = tokens[at + 1]?.content ?? "";
    const raw = token.map && /^(?:paragraph|tr)_open$/.test(token.type) ? lines.slice(...token.map).join("\n") : "";
    if (token.type === "heading_open") {
      const level = Number(token.tag.slice(1));
      headings.length = level - 1;
      if (at === 0 && level === 1) outline.title = plain(content);
      else headings.push(plain(content));
      above = headings.filter(Boolean);
      previous = "";
    } else if (/^(?:bullet_list|ordered_list|table)_open$/.test(token.type)) {
      const form = token.type === "table_open" ? "row" : token.type === "ordered_list_open" ? "step" : "item";
      lists.push({ form, lead: previous.endsWith(":") ? previous : "" });
      header = [];
    } else if (/^(?:bullet_list|ordered_list|table)_close$/.test(token.type)) {
      lists.pop();
    } else if (token.type === "tr_open") {
      const cells: string[] = [];
      for (let cell = at + 2; tokens[cell]?.type === "inline"; cell += 3)
        cells.push(plain(tokens[cell]?.content ?? ""));
      // A table of requirements has one in each row. Its number and priority are no part of it.
      const [rule, ...more] = cells.filter((cell) => /^\p{Lu}.*\s(?:shall|must|should)\s.*\s/u.test(cell));
      if (header.length === 0) header = cells;
      else if (rule && more.length === 0 && cells.indexOf(rule) > 0 && /\d/.test(cells[0] ?? ""))
        add(raw.trim(), rule, at, 0);
      else
        add(raw.trim(), cells.map((cell, i) => (header[i] ? `${header[i]}: ${cell}` : cell)).join(", "), at, 0, true);
    } else if (token.type === "paragraph_open") {
      // The parser's own content has lost the marks of a block quote, so it would not be verbatim.
      const paragraph = raw.slice(Math.max(0, raw.indexOf(content.split("\n", 1)[0] ?? "")));
      let [end, below] = [0, 0];
      for (const sentence of paragraph
        .split(LABELLED_LINE)
        .flatMap((part) => part.split(REQUIREMENT_LINE))
        .flatMap((text) => sentencesOf(text))) {
        const quote = sentence.replace(/^[>\s]+/, "");
        const start = raw.indexOf(quote, end);
        below += raw.slice(end, start).split("\n").length - 1;
        end = start;
        add(quote, plain(quote), at, below);
      }
    }
  });
  return outline;
}
