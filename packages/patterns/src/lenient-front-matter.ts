import { lineOf, listOf } from "@fieldwork/governance/patterns/pattern";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { textOf } from "@fieldwork/store/format/parse";
import { FormatError } from "@fieldwork/store/format/text";
import { type Data, readYaml } from "@fieldwork/store/format/yaml";

export interface Parts {
  keys: Data;
  text: string;
  /** A strict YAML parser would reject or misread the front matter, so it must be rewritten. */
  loose: boolean;
}

const count = (text: string, marks: RegExp): number => text.match(marks)?.length ?? 0;

/** YAML takes ` #releases` for a comment, and drops the rest of a description with it. */
const HASHTAG = /^description:[ \t]+[^\s"'[{|>#][^\n]*[ \t]#[^\s#]/m;

/** Parses one key with its continuation lines. Returns undefined for an unclosed bracket or quote. */
function looseEntry(entry: string): [string, unknown][] | undefined {
  const [, key, written = ""] = /^([\w-]+):([\s\S]*)$/.exec(entry) ?? [];
  const value = written.trim();
  if (HASHTAG.test(entry)) return [["description", lineOf(value)]];
  try {
    return Object.entries(readYaml(entry.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))).data ?? {});
  } catch {
    const isOpen =
      (/^[[{]/.test(value) && count(value, /[[{]/g) !== count(value, /[\]}]/g)) ||
      (/^["']/.test(value) && value.lastIndexOf(value.charAt(0)) === 0);
    if (key === undefined || isOpen) return undefined;
    if (value.startsWith("- ")) return [[key, listOf(value.replace(/^[ \t]*- /gm, ""), /\n/)]];
    return [[key, value.replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap))]];
  }
}

/** Reads front matter as leniently as the tools that consume skills and rules do: one key a line, YAML or not. */
export function partsOf(source: string): Parts {
  const [whole = "", block] = /^\s*---[ \t]*\n([\s\S]*?\n)---[ \t]*(?:\n|$)/.exec(source) ?? [];
  const entries = block?.split(/^(?=[\w-]+:)/m) ?? [];
  try {
    const front = readFrontMatter(source);
    const loose = /^[\w-]+:[ \t]+(?:[*@`%]|[^\s"'[{|>#].*:(?:[ \t]|$))/m.test(block ?? "");
    const [, description] =
      entries.filter((entry) => HASHTAG.test(entry)).flatMap((entry) => looseEntry(entry) ?? [])[0] ?? [];
    const keys = { ...front?.data, ...(description !== undefined && { description }) };
    return { keys, text: textOf(source, front).text ?? "", loose: loose || description !== undefined };
  } catch (error) {
    if (!(error instanceof FormatError) || error.problem !== "invalid-yaml" || block === undefined) throw error;
    const read = entries.map(looseEntry);
    const pairs = read.flatMap((entry) => entry ?? []);
    if (read.includes(undefined) || new Map(pairs).size < pairs.length) throw error;
    return { keys: Object.fromEntries(pairs), text: source.slice(whole.length).trim(), loose: true };
  }
}
