import { TOP } from "@fieldwork/core/errors";
import matter from "gray-matter";
import { FormatError, positionsIn } from "./text.ts";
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

/** Only the split is gray-matter's. Its engines would parse or run the block; giving options also turns its cache off. */
const SPLIT_ONLY = { engines: { yaml: (): object => ({}), javascript: (): object => ({}) } };

/** The text with no line break but those before a fence. gray-matter takes quadratic time over blank lines. */
const fencesOnly = (text: string): string => text.replace(/[\r\n](?!---)|[\u2028\u2029]/g, " ").replaceAll("\r", "\n");

/** Undefined when the file has none: a note may open with a horizontal rule. */
export function readFrontMatter(source: string): FrontMatter | undefined {
  const [opening, blankLines] = OPENING.exec(source) ?? [];
  if (opening === undefined) return undefined;
  if (OPENED_TWICE.test(source))
    throw new FormatError("invalid-yaml", "The front matter opens twice.", TOP, "Delete one of the first two `---`.");
  const start = opening.length;
  const rest = source.slice(start);
  const meantAsData = STARTS_WITH_KEY.test(rest);
  // Pasting often leaves a blank line above the fence. Reading on as text would silently drop the id and placements.
  if (blankLines && !meantAsData) return undefined;
  const end = start + matter(`---\n${fencesOnly(rest)}`, SPLIT_ONLY).matter.length;
  const closing = CLOSING.exec(source.slice(end))?.[0];
  if (closing === undefined) {
    if (meantAsData)
      throw new FormatError(
        "invalid-yaml",
        "The front matter is never closed.",
        TOP,
        "End it with a line that holds only `---`.",
      );
    return undefined;
  }
  const block = source.slice(start, end);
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
