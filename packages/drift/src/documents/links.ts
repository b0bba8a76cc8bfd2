import { overlaps, type Span } from "../words.ts";
import { codeIn, type Line } from "./document.ts";

/** The span is that of the destination as it is typed. */
export interface DocumentLink extends Span {
  /** A `tag` is a site generator's, such as `{% link a.md %}` or `{{< ref "a" >}}`. */
  form: "markdown" | "html" | "wiki" | "tag" | "url";
  target: string;
  isInCode: boolean;
}

const FORMS: [DocumentLink["form"], RegExp][] = [
  ["wiki", /\[\[([^[\]|\\]{1,512})(?:\\?\|[^[\]]*)?\]\](?!\()/dg],
  [
    "tag",
    /(?:\]\(|\]:\s*|href=")\{[{%][<%-]?\s*(?:\w+\s+)?["']?([\w./#][^\s"'%}]*[/.#][^\s"'%}]*)["']?\s*(?:\|[^}]*)?[>%-]?[%}]\}(?=[)"]|$)/dg,
  ],
  ["markdown", /(?<!\\)\]\(\s*(?:<([^<>]+)>|((?:[^\s()<{]|\([^\s()]*\))+))(?=\s*\)|\s+["'(])/dg],
  ["markdown", /^[\s>]*\[(?!\^|\/\/)[^\]]+\]:\s*(?:<([^<>]+)>|([^\s<{]+))(?=\s*$|\s+["'(])/dg],
  ["html", /<(?:a|img|source|video)\s(?:[^<>]*?\s)?(?:href|src|srcset)=["']([^"'\s{]+)["']/dgi],
  ["url", /(https?:\/\/[^\s<>()[\]"'`]*[^\s<>()[\]"'`.,;:!?*])/dg],
];

export const LINK_HINT = /\]\(|\]:|\[\[|=["']|:\/\//;

/** Code holds no links, except for addresses. */
export function linksIn(line: Line): DocumentLink[] {
  if (!LINK_HINT.test(line.text)) return [];
  let text = line.text;
  if (line.kind === "text")
    for (const { start, end } of codeIn(line)) text = text.slice(0, start) + " ".repeat(end - start) + text.slice(end);
  const links: DocumentLink[] = [];
  for (const [form, pattern] of line.kind === "text" ? FORMS : FORMS.slice(-1))
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
      if (!links.some((link) => overlaps(link, { start, end })))
        links.push({ form, start, end, target: line.text.slice(start, end), isInCode: line.kind === "code" });
    }
  return links;
}

/** Whether these words are part of a URL or of a link's destination. */
export const isInAddress = ({ text }: Line, { start }: Span): boolean =>
  /(?::\/\/|\]\()[^\s)]*$/.test(text.slice(Math.max(start - 300, 0), start));
