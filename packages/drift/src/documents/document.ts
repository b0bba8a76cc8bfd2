import { LIMITS, memo } from "@fieldwork/core";
import { type Span, splitWords } from "../words.ts";

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  /** `hidden` is what no author keeps true: comments, the fences themselves, data, and what a tool writes. */
  kind: "text" | "code" | "front-matter" | "hidden";
  /** The language of its code fence. */
  language?: string;
  /** For a line of code, the line number of its opening fence, which identifies the block. */
  block?: number;
  /** The heading that it is, or stands under. */
  section?: DocumentSection;
  /** Cached by `wordsIn`. */
  words?: string[];
}

export interface DocumentSection {
  title: string;
  level: number;
  line: number;
  parent?: DocumentSection;
}

export interface Document {
  path: string;
  text: string;
  lines: Line[];
  sections: DocumentSection[];
  /** The top-level keys of its front matter, in lower case, with what follows each on its line. */
  keys: Map<string, { value: string; line: Line }>;
}

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})\s*([^`]*)$/;
const HEADING = /^[\s>]*(?:[-*+]\s+)?(#{1,6})[ \t]+(\S.*)/;
/** What indents its content as prose: a list item, an admonition, a tab, a definition, a footnote, a tag. */
const CONTAINER = /^ {0,3}(?:[-*+]\s|\d+[.)]\s|!!!|\?\?\?|===|:|\[\^|<|\{[{%])/;

const GENERATED_START = /\b(?:start|begin)\b.*\bdo(?: not|n't) (?:remove or )?(?:edit|modify)/i;
const GENERATED_END = /\b(?:end|stop)\b/i;

export function headingIn(text: string): { level: number; title: string } | undefined {
  const [, marks, title] = HEADING.exec(text) ?? [];
  return marks && title ? { level: marks.length, title: title.trimEnd().replace(/\s#+$/, "").trimEnd() } : undefined;
}

/**
 * Reads a document line by line. A CommonMark parser would take what MDX, admonitions, tabs and `<details>` hold for
 * code or raw HTML, and would give no columns to mend.
 */
export function parseDocument(path: string, text: string): Document {
  const lines = text
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|\n/)
    .map(
      (content, at): Line => ({
        number: at + 1,
        text: content,
        kind: "text",
        language: undefined,
        block: undefined,
        section: undefined,
        words: undefined,
      }),
    );
  const document: Document = { path, text, lines, sections: [], keys: new Map() };
  let section: DocumentSection | undefined;
  let fence: { marks: string; language: string; block: number } | undefined;
  let [inComment, inGenerated, inContainer] = [false, false, /\.mdx$/i.test(path)];
  for (const line of lines.slice(readFrontMatter(document))) {
    const before = lines[line.number - 2];
    const [, marks, info = ""] = (!inComment && FENCE.exec(line.text)) || [];
    if (fence) {
      const closes = marks?.startsWith(fence.marks) && info === "";
      Object.assign(line, closes ? { kind: "hidden" } : { kind: "code", language: fence.language, block: fence.block });
      if (closes) fence = undefined;
    } else if (marks) {
      line.kind = "hidden";
      fence = { marks, language: /[\w-]+/.exec(info)?.[0].toLowerCase() ?? "", block: line.number };
    } else if (inComment || /^\s*<!--(?!.*-->\s*\S)/.test(line.text)) {
      line.kind = "hidden";
      inComment = !line.text.includes("-->");
      inGenerated = inGenerated ? !GENERATED_END.test(line.text) : GENERATED_START.test(line.text);
    } else if (/^(?: {4}|\t)/.test(line.text)) {
      if (!inContainer && (before?.kind === "code" || !before?.text.trim()))
        Object.assign(line, { kind: "code", language: "", block: before?.block ?? line.number });
    } else if (line.text.trim()) {
      const continues = inContainer && (line.text.startsWith(" ") || Boolean(before?.text.trim()));
      inContainer = continues || CONTAINER.test(line.text) || /\.mdx$/i.test(path);
    }
    const heading = line.kind === "text" ? (headingIn(line.text) ?? underlined(line, lines[line.number])) : undefined;
    if (heading) {
      while (section && section.level >= heading.level) section = section.parent;
      section = { ...heading, line: line.number, parent: section };
      document.sections.push(section);
    }
    line.section = section;
    if ((inGenerated && !heading) || line.text.length > LIMITS.checkedLineChars) line.kind = "hidden";
  }
  return document;
}

function underlined({ text }: Line, next: Line | undefined): { level: number; title: string } | undefined {
  if (!next || !/^ {0,3}(?:=+|-{2,})\s*$/.test(next.text) || !text.trim()) return undefined;
  return { level: next.text.includes("=") ? 1 : 2, title: text.trim() };
}

/** Marks the front matter's lines and reads its keys. Returns its length in lines. */
function readFrontMatter({ lines, keys }: Document): number {
  const mark = lines[0]?.text.trimEnd();
  const length =
    mark === "---" || mark === "+++" ? lines.findIndex(({ text }, at) => at > 0 && text.trimEnd() === mark) + 1 : 0;
  for (const line of lines.slice(0, length)) {
    line.kind = "front-matter";
    const [, key, value = ""] = /^([\w-]+)\s*[:=](.*)/.exec(line.text) ?? [];
    if (key) keys.set(key.toLowerCase(), { value: value.trim().replace(/^["']|["']$/g, ""), line });
  }
  return length;
}

export function wordsIn(line: Line): string[] {
  line.words ??= splitWords(line.text);
  return line.words;
}

/** The contents of a line's code spans, or all of a line of code. */
export function codeIn({ text, kind }: Line): Span[] {
  if (kind === "code") return [{ start: 0, end: text.length }];
  if (!text.includes("`") && !text.includes("<code>")) return [];
  return [...text.matchAll(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)|<code>([^<]+)<\/code>/g)].map((match) => {
    const start = match.index + (match[1] ?? "<code>").length;
    return { start, end: start + (match[2] ?? match[3] ?? "").length };
  });
}

export const isInCode = (line: Line, { start, end }: Span): boolean =>
  codeIn(line).some((span) => span.start <= start && end <= span.end);

const DECLARED = /\b(?:const|let|var|def|function|func|fn|class|as|for)\s+(\w+|\[[\w, ]+)|^\W*(\w+)\s*:?=(?:\s|"?\$)/g;
const declared = new WeakMap<Document, Set<string>>();

/** A document that declares a name is giving an example of its own. */
export function declares(document: Document, name: string): boolean {
  const namesIn = ({ kind, text }: Line): string[] =>
    kind === "code" ? [...text.matchAll(DECLARED)].flatMap(([, one, other]) => splitWords(one ?? other ?? "")) : [];
  return memo(declared, document, () => new Set(document.lines.flatMap(namesIn))).has(name);
}
