import type { Problem } from "@fieldwork/core";
import { isMap, isScalar, isSeq, type Node, Scalar, visit } from "yaml";
import type { FrontMatter } from "./front-matter.ts";
import { positionsIn } from "./text.ts";

/** What YAML makes of a value that was most likely typed as plain text. `typed` is its line, from the key's colon on. */
function misreadingOf(node: Node, typed: string, isAliased: boolean): string | undefined {
  const isPlain = isScalar(node) && node.type === Scalar.PLAIN;
  // People put a space after the `#` of a comment, and none in `#12`, `#fff` or `#tag`.
  const [lost] = (isPlain && /(?<=\s)#.*/.exec(typed)) || [];
  if (lost && /^#(?:[^\s#]| \d+\s*$)/.test(lost)) return `"${lost.trim()}" as a comment`;
  if (isPlain && node.tag && !typed.trim().startsWith("!!")) return `"${node.tag}" as a tag`;
  if (isPlain && node.anchor && !isAliased) return `"&${node.anchor}" as an anchor`;
  if (isMap(node) && node.flow && node.items.length > 0 && node.items.every(({ value }) => value === null))
    return "the braces as a mapping";
  const [item] = isSeq(node) && !node.flow && typed.trim() === "" ? node.items.filter((each) => isMap(each)) : [];
  const isSentence = isMap(item) && item.items.length === 1 && /^(?:\S+ ){3}/.test(String(item.items[0]?.key));
  return isSentence && isSeq(node) && node.items.some(isScalar)
    ? "a line of the list, which holds a colon, as a mapping"
    : undefined;
}

/** Warnings about valid front matter that YAML reads otherwise than its author is likely to have meant. */
export function misreadings(file: string, source: string, { document, start, end }: FrontMatter): Problem[] {
  const block = source.slice(start, end);
  if (!/[#!&{]|^ *- [^:\n]*: /m.test(block)) return [];
  const aliases = new Set(block.match(/(?<=\*)[\w-]+/g));
  const position = positionsIn(source.slice(0, end));
  const warnings: Problem[] = [];
  visit(document, {
    Pair(_, { key, value }): void {
      if (!isScalar(key) || !key.range || !(isScalar(value) || isMap(value) || isSeq(value))) return;
      const typed = /^[ \t]*:(.*)/.exec(block.slice(key.range[1], key.range[1] + 2000))?.[1] ?? "";
      // The reader takes a line that is not YAML as text, and masks it with `x`.
      if (isScalar(value) && /^x+$/.test(String(value.value))) return;
      const read = misreadingOf(value, typed, aliases.has(value.anchor ?? ""));
      if (!read) return;
      const message = `In "${key.value}", YAML reads ${read}.`;
      const hint = "If it is meant as text, put the value in quotes.";
      warnings.push({
        severity: "warning",
        code: "misread-yaml",
        file,
        ...position(start + key.range[0]),
        message,
        hint,
      });
    },
  });
  return warnings;
}
