import { grouped, type Span } from "../words.ts";
import type { Document, Line } from "./document.ts";

const BRANCH = /[├└]|[|`+]--/;
const ENTRY = /^((?:[\s│|├└─┬`+]|--?(?=[-\s]))*)(\S+)/;

/** The folder trees that are drawn in code blocks. Each entry spans its own name, and has its whole path. */
export function drawingsIn({ lines, text }: Document): (Span & { line: Line; path: string })[][] {
  if (!BRANCH.test(text)) return [];
  const blocks = grouped(lines.flatMap((line) => (line.block === undefined ? [] : [[line.block, line] as const])));
  return [...blocks.values()]
    .filter((block) => block.some((line) => BRANCH.test(line.text)))
    .map((block) => {
      const open: { depth: number; path: string }[] = [];
      return block.flatMap((line) => {
        const [, lead = "", name = ""] = ENTRY.exec(line.text) ?? [];
        if (!/\w/.test(name) || name.startsWith("#")) return [];
        while ((open.at(-1)?.depth ?? -1) >= lead.length) open.pop();
        const path = `${open.at(-1)?.path ?? ""}${name.replace(/^\.?\//, "")}`;
        open.push({ depth: lead.length, path: path.replace(/(?<=[^/])$/, "/") });
        return /^[\w./-]+$/.test(path) ? { line, path, start: lead.length, end: lead.length + name.length } : [];
      });
    });
}
