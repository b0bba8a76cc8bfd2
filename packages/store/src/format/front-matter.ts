import { TOP } from "@fieldwork/core";
import matter from "gray-matter";
import { invalidYaml, positionsIn } from "./text.ts";
import { type Data, readYaml, type Yaml } from "./yaml.ts";

export interface FrontMatter extends Yaml {
  data: Data;
  /** The offsets of the YAML between the fences, with its last line break. */
  start: number;
  end: number;
  /** The offset after the closing fence's line. */
  textStart: number;
}

/** A language after the fence, as in `---js`, makes it no fence. */
const OPENING = /^\uFEFF?(\s{0,100}\n)?---[ \t]*(?:\r\n?|\n)/;
const CLOSING = /^---[ \t]*(?:\r\n?|\n|$)/;
const STARTS_WITH_KEY = /^(?:#.*[\r\n]+)*[\w-]+:(?:\s|$)/;

/** YAML's own `---`, pasted below the fence, would make an empty block, and turn the keys into text. */
export const OPENED_TWICE =
  /^\uFEFF?---[ \t]*(?:\r\n?|\n)---[ \t]*(\r\n?|\n)(?=[\w-]+:\s)(?=(?:[^\r\n]+(?:\r\n?|\n)){1,200}---)/;

/**
 * gray-matter takes quadratic time over blank lines, and knows no fence after a lone carriage return. So it is given
 * each line after a marker, and each fence after a line feed. `unmarked` undoes the first.
 */
const marked = (text: string): string =>
  text.replace(/[\r\n\u2028\u2029](?!---)/g, "$&\0").replaceAll("\r---", "\n---");
const unmarked = (text: string): string => text.replace(/([\r\n\u2028\u2029])\0/g, "$1");

/** Undefined when the file has none: a note may open with a horizontal rule. */
export function readFrontMatter(source: string): FrontMatter | undefined {
  const [opening, blankLines] = OPENING.exec(source) ?? [];
  if (opening === undefined) return undefined;
  if (OPENED_TWICE.test(source))
    throw invalidYaml("The front matter opens twice.", TOP, "Delete one of the first two `---`.");
  const rest = source.slice(opening.length);
  // Pasting often leaves a blank line above the fence. Reading on as text would silently drop the id and placements.
  if (blankLines && !STARTS_WITH_KEY.test(rest)) return undefined;
  const yaml = (given: string): object => {
    // gray-matter gives each line with the break before it, and the YAML needs the one after it.
    const lines = unmarked(given).slice(1);
    const block = (lines + source.charAt(opening.length + lines.length - 1)).slice(1);
    return { front: readBlock(source, opening, block) };
  };
  // Our own fence names no language, so no other engine can run. The line after it makes this one run for an empty
  // block too. Giving options turns the cache off, in which a broken file would read as empty.
  return matter(marked(`---\n\n${rest}`), { engines: { yaml } }).data.front;
}

/** Reads the lines between the `opening` of a file and its next fence, or its end. */
function readBlock(source: string, opening: string, block: string): FrontMatter | undefined {
  const [start, end] = [opening.length, opening.length + block.length];
  const meantAsData = STARTS_WITH_KEY.test(source.slice(start));
  const closing = CLOSING.exec(source.slice(end))?.[0];
  if (closing === undefined) {
    if (!meantAsData) return undefined;
    throw invalidYaml("The front matter is never closed.", TOP, "End it with a line that holds only `---`.");
  }
  try {
    const yaml = readYaml(block, positionsIn(opening)(start).line);
    // Between two rules, a heading alone would read as a YAML comment.
    const isHeading = yaml.document.contents === null && /^\s*[\r\n]#/.test(block);
    return yaml.data && !isHeading
      ? { ...yaml, data: yaml.data, start, end, textStart: end + closing.length }
      : undefined;
  } catch (error) {
    if (meantAsData || /^[ \t]*[\w-]+:/m.test(block) || /^<{7} /m.test(block)) throw error;
    return undefined;
  }
}
