import { slug } from "../file-names.ts";
import { readFrontMatter } from "./front-matter.ts";
import { type Heading, headingsIn } from "./markdown.ts";
import { textOf } from "./parse.ts";

/** A document shorter than this is not split. */
const LONG_DOCUMENT = 800;
/** A section longer than this is cut again at its own subheadings. */
const LONG_SECTION = 2000;

export interface SplitDocument {
  /** The text before the first part. */
  lead: string | undefined;
  /** In order. Joined to the lead with line breaks, they give the text back. */
  parts: { name: string; text: string }[];
}

/**
 * Splits a long document at its headings. Undefined if it is short, or has too few headings. No part gets a name in
 * `taken`, since it would capture the wikilinks that mean another note.
 */
export function splitDocument(source: string, taken: ReadonlySet<string> = new Set()): SplitDocument | undefined {
  const { text = "" } = textOf(source, readFrontMatter(source));
  const lines = text.split("\n");
  const between = (from: number, to: number | undefined): string => lines.slice(from, to).join("\n");
  const topOf = (headings: Heading[]): Heading[] => {
    const level = headings.reduce((lowest, heading) => Math.min(lowest, heading.level), 6);
    const first = headings.findIndex((heading) => heading.level === level);
    return headings.filter((heading, at) => heading.level === level || (at === 0 && first > 0));
  };
  const cutsIn = (section: Heading[], end: number | undefined): Heading[] =>
    topOf(section).flatMap((heading, at, top) => {
      const next = top[at + 1]?.line ?? end;
      const inner = headings.slice((ranks.get(heading.line) ?? 0) + 1, ranks.get(next ?? -1));
      if (between(heading.line, next).length <= LONG_SECTION || inner.length === 0) return heading;
      // A heading with nothing under it stays with its first subsection.
      const isBare = between(heading.line + 1, inner[0]?.line).trim() === "";
      return [heading, ...cutsIn(inner, next).slice(isBare ? 1 : 0)];
    });

  const headings = text.length > LONG_DOCUMENT ? headingsIn(text) : [];
  const ranks = new Map(headings.map(({ line }, rank) => [line, rank]));
  const isTitled = topOf(headings).length === 1;
  const cuts = cutsIn(isTitled ? headings.slice(1) : headings, undefined).filter(
    // A section of only a word or two, such as "Status: Accepted", stays with the part before it.
    ({ line }, at, all) => !/^(?:\S{1,20}(?: \S{1,20})?)?$/.test(between(line + 1, all[at + 1]?.line).trim()),
  );
  if (cuts.length < 2) return undefined;
  const used = new Map<string, number>();
  const parts = cuts.map(({ title, line }, at) => {
    let name = slug(title);
    for (const stem = name; used.has(name) || taken.has(name); name = `${stem}-${used.get(stem)}`)
      used.set(stem, (used.get(stem) ?? 1) + 1);
    used.set(name, 1);
    return { name, text: between(line, cuts[at + 1]?.line) };
  });
  return { lead: cuts[0]?.line ? between(0, cuts[0].line) : undefined, parts };
}

const DEFINITION = /^ {0,3}\[([^[\]\n]{1,200})\]:[ \t].*$/gm;

/** Gives each piece a copy of the link definitions and footnotes that it uses, where another piece has them. */
export function withDefinitions({ lead, parts }: SplitDocument): SplitDocument {
  const definitionsIn = (text: string): [string, string][] =>
    [...text.matchAll(DEFINITION)].map(([line, label = ""]) => [label.toLowerCase(), line]);
  const all = new Map([lead ?? "", ...parts.map(({ text }) => text)].flatMap(definitionsIn).reverse());
  const completed = (text: string): string => {
    const own = new Map(definitionsIn(text));
    const labels = new Set(text.toLowerCase().match(/(?<=\[)[^[\]\n]{1,200}(?=\](?!\())/g));
    const missing = [...labels].flatMap((label) => (own.has(label) ? [] : (all.get(label) ?? [])));
    return missing.length > 0 ? `${text}${text.endsWith("\n") ? "" : "\n"}\n${missing.join("\n")}` : text;
  };
  return { lead: lead && completed(lead), parts: parts.map(({ name, text }) => ({ name, text: completed(text) })) };
}
