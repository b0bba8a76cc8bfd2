import { isDeepStrictEqual } from "node:util";
import type { Body } from "@fieldwork/core/chunk";
import { FieldworkError } from "@fieldwork/core/errors";
import { isCollection, isMap, isNode, isScalar } from "yaml";
import { readFrontMatter } from "./front-matter.ts";
import { conflictLine } from "./markdown.ts";
import { textOf } from "./parse.ts";
import { type Data, isData, readYaml, writeYaml, type Yaml } from "./yaml.ts";

const RESERVED = ["id", "name", "instance", "relates", "spec", "body", "content_key"];

/** Whether a text reads back the same when it is written as the file's markdown. */
function survivesAsMarkdown(text: string): boolean {
  return !/[\r\0\p{Cs}]/u.test(text) && conflictLine(text) === undefined;
}

/**
 * Splits a body into markdown and front matter keys. Keys with a reserved name go under `body:`, so that data never
 * becomes structure; those in `plain` are already data in this file, and stay where they are.
 */
export function splitBody({ text, ...rest }: Body, plain: readonly string[] = []): { keys: Data; text?: string } {
  const entries = Object.entries(rest);
  const isReserved = ([key]: [string, unknown]): boolean => RESERVED.includes(key) && !plain.includes(key);
  const escaped = entries.filter(isReserved);
  const inline = text === undefined || survivesAsMarkdown(text);
  if (!inline) escaped.push(["text", text]);
  const keys = Object.fromEntries(entries.filter((entry) => !isReserved(entry)));
  return {
    keys: escaped.length > 0 ? { ...keys, body: Object.fromEntries(escaped) } : keys,
    text: inline ? text : undefined,
  };
}

function markdownAfterFence(text: string | undefined): string {
  if (text === undefined) return "";
  return `${text === "" || text.startsWith("\n") ? "\n" : ""}${text}\n`;
}

export function writeChunk(keys: Data, text: string | undefined): string {
  const defined = Object.entries(keys).filter(([, value]) => value !== undefined);
  if (defined.length === 0 && text && !/^(?:\uFEFF|---)/.test(text)) return `${text}\n`;
  return `---\n${defined.length > 0 ? writeYaml(Object.fromEntries(defined)) : ""}---\n${markdownAfterFence(text)}`;
}

const lineEndingOf = (source: string): string => /\r\n?|\n/.exec(source)?.[0] ?? "\n";

/** Sets top-level keys of a YAML text, or removes those set to undefined. Every other byte stays. */
export function editYaml(source: string, keys: Data, lineEnding = lineEndingOf(source)): string {
  let edited = source;
  for (const [key, value] of Object.entries(keys)) {
    const yaml = readYaml(edited);
    const data = yaml.data ?? {};
    if (isDeepStrictEqual(Object.hasOwn(data, key) ? data[key] : undefined, value)) continue;
    edited = spliceKey(edited, yaml, key, value, lineEnding);
    // An anchor that another key uses, or an odd layout, can make a splice mean something else.
    const expected = Object.entries({ ...data, [key]: value }).filter(([, kept]) => kept !== undefined);
    if (!isDeepStrictEqual(readYaml(edited).data, JSON.parse(JSON.stringify(Object.fromEntries(expected))))) {
      throw new FieldworkError("VALIDATION_ERROR", `The key "${key}" cannot be changed without changing others.`, {
        hint: "Edit it by hand.",
      });
    }
  }
  return edited;
}

function spliceKey(source: string, { document, data }: Yaml, key: string, value: unknown, lineEnding: string): string {
  const map = isMap(document.contents) ? document.contents : undefined;
  const render = (values: Data, flow = false): string =>
    writeYaml(values, flow ? "flow" : "any").replaceAll("\n", lineEnding);
  if (map?.flow) return render({ ...data, [key]: value });
  const pair = map?.items.find((item) => isScalar(item.key) && item.key.value === key);
  const keyRange = isNode(pair?.key) ? pair.key.range : undefined;
  if (!keyRange) return `${source}${/[^\r\n]$/.test(source) ? lineEnding : ""}${render({ [key]: value })}`;

  const old = isNode(pair?.value) ? pair.value : undefined;
  // A block's range runs on over the line breaks and comments that follow it.
  const written = source.slice(keyRange[0], old?.range?.[1] ?? keyRange[1]);
  const end =
    keyRange[0] +
    (isCollection(old) && !old.flow ? written.replace(/(?:[\r\n]+[ \t]*#.*)+\s*$/, "") : written).trimEnd().length;
  if (value === undefined) return source.slice(0, keyRange[0]) + source.slice(end).replace(/^.*(?:\r\n?|\n)?/, "");
  return (
    source.slice(0, keyRange[0]) + render({ [key]: value }, isCollection(old) && old.flow).trimEnd() + source.slice(end)
  );
}

/** Sets front matter keys, and the text if `text` is given. The rest of the file keeps its bytes. */
export function editChunk(source: string, keys: Data, replacement?: { text: string | undefined }): string {
  const front = readFrontMatter(source);
  const lineEnding = lineEndingOf(source);
  const own = (text: string): string => text.replaceAll("\n", lineEnding);
  const mark = source.startsWith("\uFEFF") ? "\uFEFF" : "";
  const { text, start } = textOf(source, front);
  const newText = replacement && replacement.text !== text ? replacement : undefined;

  if (!front) {
    if (newText) return mark + own(writeChunk(keys, newText.text));
    const block = editYaml("", keys, lineEnding);
    const gap = /^[\r\n]/.test(source.slice(start)) ? lineEnding : "";
    return block === "" ? source : `${mark}---${lineEnding}${block}---${lineEnding}${gap}${source.slice(start)}`;
  }
  const head = source.slice(0, front.start) + editYaml(source.slice(front.start, front.end), keys, lineEnding);
  if (!newText) return head + source.slice(front.end);
  const fence = source.slice(front.end, front.textStart).replace(/(?<![\r\n])$/, lineEnding);
  const hadGap = start > front.textStart && newText.text !== undefined;
  return head + fence + own(hadGap ? `\n${newText.text}\n` : markdownAfterFence(newText.text));
}

/** Replaces a chunk's whole body, touching only the keys that differ. */
export function editBody(source: string, body: Body, structural: readonly string[]): string {
  const data = readFrontMatter(source)?.data ?? {};
  const current = Object.keys(data).filter((key) => !structural.includes(key));
  const plain = current.filter((key) => key !== "body" && key !== "spec");
  const { keys, text } = splitBody(body, plain);
  const unchanged = (key: string): boolean =>
    !isData(data[key]) && isDeepStrictEqual(data[key], body[key]) && !("body" in keys && key === "body");
  const dropped = current.filter((key) => !unchanged(key)).map((key) => [key, undefined]);
  return editChunk(source, { ...Object.fromEntries(dropped), ...keys }, { text });
}
