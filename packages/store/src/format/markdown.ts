import { LIMITS, type Position, TOP } from "@fieldwork/core";
import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import { FormatError, positionsIn, unlessMalformed } from "./text.ts";

export interface MarkdownLink extends Position {
  form: "wikilink" | "link";
  /** A wikilink's note or a link's destination, without alias, heading or query. */
  target: string;
}

const WIKILINK = /!?\[\[([^[\]\n]{1,512})\]\](?!\()/y;

function wikilinkRule(state: StateInline, silent: boolean): boolean {
  WIKILINK.lastIndex = state.pos;
  const match = WIKILINK.exec(state.src);
  if (!match || WIKILINK.lastIndex > state.posMax) return false;
  if (!silent) state.push("wikilink", "", 0).content = match[1] ?? "";
  state.pos += match[0].length;
  return true;
}

const FOOTNOTE = /\[\^[^[\]\s]{1,200}\](?!\()/y;

/** CommonMark has no footnotes, and would take `[^1]: Ibid` for a link to a note called Ibid. */
function footnoteRule(state: StateInline, silent: boolean): boolean {
  FOOTNOTE.lastIndex = state.pos;
  const [mark] = FOOTNOTE.exec(state.src) ?? [];
  if (!mark || FOOTNOTE.lastIndex > state.posMax) return false;
  if (!silent) state.pending += mark;
  state.pos += mark.length;
  return true;
}

const tooMany = (limit: number, what: string): FormatError =>
  new FormatError("too-large", `The text has over ${limit} ${what}.`, TOP, "Split it into smaller notes.");

/** The number of elements parsed so far in the current text. */
let elements = 0;

function countElement(): void {
  if (++elements > LIMITS.markdownElements) throw tooMany(LIMITS.markdownElements, "markdown elements");
}

function newParser(): InstanceType<typeof MarkdownIt> {
  const made = new MarkdownIt({ html: true, maxNesting: LIMITS.nesting }).disable(["inline", "text_join"]);
  made.inline.ruler.before("link", "wikilink", wikilinkRule);
  made.inline.ruler.before("link", "footnote", footnoteRule);
  // Destinations are read as they were typed, and never rendered.
  made.normalizeLink = (destination) => destination;
  made.block.State = class extends made.block.State {
    override push(type: string, tag: string, nesting: Token["nesting"]): Token {
      countElement();
      return super.push(type, tag, nesting);
    }
  };
  made.inline.State = class extends made.inline.State {
    override push(type: string, tag: string, nesting: Token["nesting"]): Token {
      countElement();
      return super.push(type, tag, nesting);
    }
  };
  return made;
}

let parser: InstanceType<typeof MarkdownIt> | undefined;

/** Inline markup costs most of the time, so it is parsed only in the blocks whose content passes `wanted`. */
function tokensOf(text: string, wanted: (content: string) => boolean = () => false): Token[] {
  const { markdownLines } = LIMITS;
  if (text.length > markdownLines && text.split("\n", markdownLines + 1).length > markdownLines)
    throw tooMany(markdownLines, "lines");
  parser ??= newParser();
  elements = 0;
  const references = {};
  const tokens = parser.parse(text, references);
  for (const { type, content, children } of tokens)
    if (type === "inline" && children && wanted(content)) parser.inline.parse(content, parser, references, children);
  return tokens;
}

/** Undefined if the text exceeds the markdown limits, which a loaded note can: one with no links is never parsed. */
function tokensWithinLimits(text: string, wanted?: (content: string) => boolean): Token[] | undefined {
  return unlessMalformed(() => tokensOf(text, wanted));
}

/** How far past the previous link to search for a link's position. A reference link's target is never found there. */
const LOOKAHEAD = 4096;

/** The links in a text with line feeds. Code holds none. */
export function linksIn(text: string, firstLine: number): MarkdownLink[] {
  if (!/\[\[|\]\(|\]:/.test(text)) return [];
  const blocks = tokensOf(text, (content) => content.includes("]"));
  const position = positionsIn(text, firstLine);
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const links: MarkdownLink[] = [];
  let [cursor, blockEnd] = [0, text.length];
  for (const block of blocks) {
    if (block.map)
      [cursor, blockEnd] = [Math.max(cursor, lineStarts[block.map[0]] ?? 0), lineStarts[block.map[1]] ?? text.length];
    for (const token of block.children ?? []) {
      if (token.type !== "wikilink" && token.type !== "link_open") continue;
      const form = token.type === "wikilink" ? "wikilink" : "link";
      const target =
        form === "wikilink"
          ? token.content.replace(/\\?[|#^].*/, "").trim()
          : String(token.attrGet("href")).replace(/[#?].*/, "");
      const found = text
        .slice(cursor, Math.min(blockEnd, cursor + LOOKAHEAD))
        .indexOf(form === "wikilink" ? `[[${target}` : target);
      if (target) links.push({ form, target, ...position(cursor + Math.max(found, 0)) });
      if (links.length > LIMITS.links) throw tooMany(LIMITS.links, "links");
      cursor += found + 1;
    }
  }
  return links;
}

/** The line, from 0, of the first git conflict marker in a text. Markers in a code block are examples, and ignored. */
export function conflictLine(text: string): number | undefined {
  if (!/(?:^|\n)<{7} /.test(text) || !/(?:^|\n)>{7} /.test(text)) return undefined;
  const lines = text.split("\n");
  for (const { type, map } of tokensOf(text)) if (type === "fence" && map) lines.fill("", map[0], map[1]);
  const line = lines.findIndex((content) => content.startsWith("<<<<<<< "));
  return line < 0 ? undefined : line;
}

export interface Heading {
  level: number;
  title: string;
  /** From 0. */
  line: number;
}

export function headingsIn(text: string): Heading[] {
  return (tokensWithinLimits(text) ?? []).flatMap(({ type, tag, map, level }, at, tokens) =>
    type === "heading_open" && map && level === 0
      ? { level: Number(tag.slice(1)), title: tokens[at + 1]?.content ?? "", line: map[0] }
      : [],
  );
}

/** A text's rendered form, for comparison: rewrapping, list markers and emphasis style do not change it. */
export function readingOf(text: string): string {
  const piece = ({ type, tag, attrs, info, content, children }: Token): string => {
    if (children)
      return (type === "image" ? JSON.stringify(attrs) : "") + children.map(piece).join("").replace(/\s+/g, " ");
    if (type === "text" || type === "text_special") return content;
    return type === "softbreak" ? " " : JSON.stringify([tag || type, attrs, type === "fence" ? info : "", content]);
  };
  return (
    tokensWithinLimits(text, () => true)
      ?.map(piece)
      .join("\n") ?? text
  );
}

/** Inline code, which is passed over; a wikilink's target; a destination in angle brackets or HTML; a bare one. */
const DESTINATION = new RegExp(
  [
    /(?<!`)(`{1,16})[^`\r\n]{1,2000}\1/,
    /(?<=\[\[)([^[\]|#^\\\r\n]{1,512})(?=(?:[|#^\\][^[\]\r\n]{0,512})?\]\](?!\())/,
    /(?<=\]\(<|\]: <|\s(?:src|href)=")([^<>"#?\r\n]{1,2000})/,
    /(?<=\]\(|^ {0,3}\[[^\]^\r\n]{1,200}\]:[ \t]{1,8})((?:[^\s()#?<]|\([^\s()]{0,200}\)){1,2000})/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

/** Replaces the targets of links and images in place. `change` returns undefined for those that stay. */
export function rewriteLinks(
  text: string,
  change: (form: MarkdownLink["form"], target: string) => string | undefined,
): string {
  if (!/\[\[|\]\(|\]:|="/.test(text)) return text;
  const code = new Set<number>();
  for (const { type, map } of tokensOf(text)) {
    if (map && (type === "fence" || type === "code_block"))
      for (let line = map[0]; line < map[1]; line++) code.add(line);
  }
  const position = positionsIn(text, 0);
  return text.replace(
    DESTINATION,
    (whole, ticks?: string, wiki?: string, enclosed?: string, _?: string, offset = 0) => {
      if (ticks || code.has(position(offset).line)) return whole;
      if (wiki) return change("wikilink", wiki.trim()) ?? whole;
      const encoded = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
      return change("link", whole)?.replace(enclosed ? /[#?]/g : /[ ()#?]/g, encoded) ?? whole;
    },
  );
}
