import { slug } from "../names.ts";
import { readFrontMatter } from "./front-matter.ts";
import { type Heading, headingsIn } from "./markdown.ts";
import { textOf } from "./parse.ts";

/** A document shorter than this is a small whole already. */
const LONG_DOCUMENT = 800;
/** A section longer than this is cut again at its own subheadings. */
const LONG_SECTION = 2000;

export interface Split {
  /** What comes before the first cut. */
  lead: string | undefined;
  /** In order. Joined to the lead with line breaks, they give the text back. */
  parts: { name: string; text: string }[];
}

/** Cuts a long document at its headings. Undefined if it is short, or has too few of them. */
export function splitDocument(source: string): Split | undefined {
  const { text = "" } = textOf(source, readFrontMatter(source));
  const lines = text.split("\n");
  const between = (from: number, to: number | undefined): string => lines.slice(from, to).join("\n");
  const topOf = (headings: Heading[]): Heading[] => {
    const level = headings.reduce((lowest, heading) => Math.min(lowest, heading.level), 6);
    const first = headings.findIndex((heading) => heading.level === level);
    return headings.filter((heading, at) => heading.level === level || (at === 0 && first > 0));
  };
  const cutsIn = (headings: Heading[], end: number | undefined): Heading[] =>
    topOf(headings).flatMap((heading, at, top) => {
      const next = top[at + 1]?.line ?? end;
      const inner = headings.filter(({ line }) => line > heading.line && (next === undefined || line < next));
      if (between(heading.line, next).length <= LONG_SECTION || inner.length === 0) return heading;
      // A heading with nothing under it stays with its first subsection.
      const isBare = between(heading.line + 1, inner[0]?.line).trim() === "";
      return [heading, ...cutsIn(inner, next).slice(isBare ? 1 : 0)];
    });

  const headings = text.length > LONG_DOCUMENT ? headingsIn(text) : [];
  const isTitled = topOf(headings).length === 1;
  const cuts = cutsIn(isTitled ? headings.slice(1) : headings, undefined);
  if (cuts.length < 2) return undefined;
  const used = new Map<string, number>();
  const parts = cuts.map(({ title, line }, at) => {
    let name = slug(title);
    for (const stem = name; used.has(name); name = `${stem}-${used.get(stem)}`)
      used.set(stem, (used.get(stem) ?? 1) + 1);
    used.set(name, 1);
    return { name, text: between(line, cuts[at + 1]?.line) };
  });
  return { lead: cuts[0]?.line ? between(0, cuts[0].line) : undefined, parts };
}
