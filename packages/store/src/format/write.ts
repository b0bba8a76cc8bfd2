import { isDeepStrictEqual } from "node:util";
import type { Body } from "@fieldwork/core";
import { OPENED_TWICE, readFrontMatter } from "./front-matter.ts";
import { conflictLine } from "./markdown.ts";
import { escapedKeys, RESERVED_KEYS, textOf } from "./parse.ts";
import { editYaml } from "./splice.ts";
import { lineEndingOf } from "./text.ts";
import { type Data, writeYaml } from "./yaml.ts";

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
  const isReserved = ([key]: [string, unknown]): boolean => RESERVED_KEYS.includes(key) && !plain.includes(key);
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

/** A blank line keeps a text that looks like keys apart from an empty block above it. */
const setApart = (source: string): string => source.replace(OPENED_TWICE, "$&$1");

export function writeChunk(keys: Data, text: string | undefined): string {
  const defined = Object.entries(keys).filter(([, value]) => value !== undefined);
  if (defined.length === 0 && text && !/^(?:\uFEFF|\s*---|version https:)/.test(text)) return `${text}\n`;
  const block = defined.length > 0 ? writeYaml(Object.fromEntries(defined)) : "";
  return setApart(`---\n${block}---\n${markdownAfterFence(text)}`);
}

/** Sets front matter keys, and the text if `text` is given. The rest of the file keeps its bytes. */
export function editChunk(source: string, keys: Data, replacement?: { text: string | undefined }): string {
  const front = readFrontMatter(source);
  const lineEnding = lineEndingOf(source);
  const own = (text: string): string => text.replaceAll("\n", lineEnding);
  const mark = source.startsWith("\uFEFF") ? "\uFEFF" : "";
  const { text, start } = textOf(source, front);
  const newText = replacement && replacement.text !== text ? replacement : undefined;
  // A last line that had no line break gets none, or it would show as changed.
  const endsOpen = text !== undefined && !/[\r\n]$/.test(source) && /[^\n]$/.test(newText?.text ?? "");
  const ending = (written: string): string => (endsOpen ? written.slice(0, -lineEnding.length) : written);

  if (!front) {
    if (newText) return mark + ending(own(writeChunk(keys, newText.text)));
    const block = editYaml("", keys, lineEnding);
    const gap = /^[\r\n]/.test(source.slice(start)) ? lineEnding : "";
    return block === "" ? source : `${mark}---${lineEnding}${block}---${lineEnding}${gap}${source.slice(start)}`;
  }
  const head = source.slice(0, front.start) + editYaml(source.slice(front.start, front.end), keys, lineEnding);
  if (!newText) return setApart(head + source.slice(front.end));
  const fence = source.slice(front.end, front.textStart).replace(/(?<![\r\n])$/, lineEnding);
  const hadGap = start > front.textStart && newText.text !== undefined;
  return setApart(head + fence + ending(own(hadGap ? `\n${newText.text}\n` : markdownAfterFence(newText.text))));
}

/** Replaces a chunk's whole body, touching only the keys that differ. */
export function editBody(source: string, body: Body, structural: readonly string[]): string {
  const front = readFrontMatter(source);
  const data = front?.data ?? {};
  // Markdown hides a front matter key called `text`, so the new body cannot have meant to drop it.
  const hidesKey = textOf(source, front).text !== undefined && body.text !== undefined;
  const current = Object.keys(data).filter((key) => !structural.includes(key) && !(key === "text" && hidesKey));
  // What `body` and `spec` mean depends on their values, so they stay in place only while those do.
  const staysPlain = (key: string): boolean =>
    (key !== "body" && key !== "spec") ||
    (isDeepStrictEqual(data[key], body[key]) && !escapedKeys({ [key]: data[key] }));
  const plain = current.filter(staysPlain);
  const withoutOwn = splitBody({ ...body, body: undefined }, [...plain, "body"]);
  const needsEscape = withoutOwn.keys.body !== undefined;
  const { keys, text } = splitBody(body, needsEscape ? plain.filter((key) => key !== "body") : plain);
  return editChunk(source, { ...Object.fromEntries(current.map((key) => [key, undefined])), ...keys }, { text });
}
