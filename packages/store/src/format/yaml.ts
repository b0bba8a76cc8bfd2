import { LIMITS, type Position } from "@fieldwork/core";
import { Document, isAlias, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, visit } from "yaml";
import { FormatError, invalidYaml, positionsIn } from "./text.ts";

export type Data = Record<string, unknown>;

export interface Yaml {
  /** Undefined when the text is not a mapping. */
  data: Data | undefined;
  /** Its nodes' ranges are offsets into the text as it was given. */
  document: Document;
  /** The place of the value under these keys and indexes, or of the nearest one that exists. */
  at(...path: PropertyKey[]): Position;
}

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** People type `description: Use when: ...`, `globs: **\/*.sql` and `date: {{date}}`, and mean the rest of the line as text. */
const LOOSE_LINE =
  /(?<![^\n])([\w-][\w -]{0,200}:[ \t]+)((?:[*@`%]|\{\{)[^\r\n]*|[^\s"'[{|>&!#][^\r\n]*?:(?:[ \t][^\r\n]*)?)(?![^\r\n])/g;

const OPTIONS = {
  schema: "failsafe",
  uniqueKeys: false,
  prettyErrors: false,
  resolveKnownTags: false,
  logLevel: "error",
} as const;

/** Reads YAML with every plain scalar kept as text, unless it is a number, boolean or null that prints back the same. */
export function readYaml(source: string, firstLine = 1): Yaml {
  const position = positionsIn(source, firstLine);
  if (source.length > LIMITS.frontMatterChars) {
    throw new FormatError(
      "too-large",
      `The YAML is longer than ${LIMITS.frontMatterChars / 1024} KB.`,
      position(0),
      "Move the long values into the text.",
    );
  }
  const text = source.replace(/\r(?!\n)/g, "\n");
  const masked = new Set<number>();
  const tooLarge = (at: Position): FormatError =>
    new FormatError(
      "too-large",
      `The YAML is nested deeper than ${LIMITS.nesting} levels, or holds over ${LIMITS.yamlNodes} values.`,
      at,
    );
  const parse = (yaml: string): Document => {
    // The parser makes an `Error` of each fault, and their stack traces would take most of the memory.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      const parsed = parseDocument(yaml, OPTIONS);
      if (!parsed.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return parsed;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
    // The parser goes down by recursion, until the stack ends.
    throw tooLarge(position(0));
  };
  let document = parse(text);
  if (document.errors.length > 0 || /: (?:\*|\{\{)/.test(text)) {
    const anchors = new Set(text.match(/(?<=&)[\w-]+/g));
    // A mask of the same length keeps every range true for the original text.
    const mask = (line: string, key: string, value: string, offset: number): string => {
      if (anchors.has(/^\*([\w-]+)(?:\s+#.*|\s*)$/.exec(value)?.[1] ?? "")) return line;
      masked.add(offset + key.length);
      return key + "x".repeat(value.trimEnd().length).padEnd(value.length);
    };
    const loosened = text.replace(LOOSE_LINE, mask);
    if (masked.size > 0) document = parse(loosened);
  }
  const [error] = document.errors;
  const noBreakSpace = (offset: number): FormatError =>
    invalidYaml("A no-break space follows the key.", position(offset), "Type an ordinary space in its place.");
  const pasted = error && /(?<=^[ \w-]{1,200}:)\u00A0/m.exec(text);
  if (pasted) throw noBreakSpace(pasted.index);
  if (error && text.startsWith("```"))
    throw invalidYaml("The YAML is inside a code fence.", position(0), "Delete the lines of backticks.");
  if (error) {
    const offset = Math.min(error.pos[0], text.trimEnd().length);
    throw invalidYaml(
      `Invalid YAML: ${error.message}.`,
      position(offset),
      "Correct that line; text with special characters goes in quotes.",
    );
  }

  const placeOf = (node: unknown): Position => position((isNode(node) && node.range?.[0]) || 0);
  let nodes = 0;
  const aliases = new Map<string, unknown>();
  const convert = (node: unknown, depth: number): unknown => {
    if (depth > LIMITS.nesting || ++nodes > LIMITS.yamlNodes) throw tooLarge(placeOf(node));
    if (isAlias(node)) {
      if (aliases.has(node.source)) return convert(aliases.get(node.source), depth + 1);
      throw invalidYaml(`Invalid YAML: *${node.source} refers to no anchor.`, placeOf(node), "Put the text in quotes.");
    }
    if (isNode(node) && node.anchor) aliases.set(node.anchor, node);
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1));
    if (isScalar(node)) {
      const [start = 0, end = 0] = node.range ?? [];
      // Such a line is valid YAML: all of it is the value of the key above.
      const key = node.type === Scalar.PLAIN ? /^[\w-]+:(?=\u00A0)/.exec(String(node.value))?.[0] : undefined;
      if (key && /(?:^|\n) *$/.test(text.slice(Math.max(start - 200, 0), start)))
        throw noBreakSpace(start + key.length);
      if (masked.has(start)) return text.slice(start, end);
      return node.type === Scalar.PLAIN && !node.tag ? plainValue(String(node.value ?? "")) : node.value;
    }
    if (!isMap(node)) return null;
    const pairs = new Map<string, unknown>();
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? String(key.value ?? "") : JSON.stringify(convert(key, depth + 1));
      if (pairs.has(name)) throw invalidYaml(`The key "${name}" is given twice.`, placeOf(key), "Keep one of them.");
      pairs.set(name, convert(value, depth + 1));
    }
    return Object.fromEntries(pairs);
  };
  const value = convert(document.contents, 0) ?? {};
  const at = (...path: PropertyKey[]): Position => {
    const node = path.length > 0 ? document.getIn(path, true) : document.contents;
    return isNode(node) || path.length === 0 ? placeOf(node) : at(...path.slice(0, -1));
  };
  return { data: isData(value) ? value : undefined, document, at };
}

const WORDS = new Map<string, unknown>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["", null],
]);

function plainValue(text: string): unknown {
  if (WORDS.has(text)) return WORDS.get(text);
  const number = Number(text);
  return Number.isFinite(number) && String(number) === text ? number : text;
}

/** Writes YAML that this reader, and YAML 1.1 and 1.2 readers, all take the same way. Each value stays on its own lines. */
export function writeYaml(data: unknown, collectionStyle: "any" | "flow" = "any"): string {
  const options = {
    compat: "yaml-1.1",
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    aliasDuplicateObjects: false,
    flowCollectionPadding: false,
  } as const;
  const document = new Document(data, options);
  visit(document, {
    // A reader drops a byte order mark that is not in quotes, which could turn a key into a reserved one.
    // And a key that begins a line with `<<<<<<<` would be taken for a merge conflict.
    Scalar(_, node): void {
      if (/\uFEFF|^<{7}/.test(String(node.value))) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  if (collectionStyle === "flow" && isMap(document.contents))
    for (const { value } of document.contents.items) if (isSeq(value) || isMap(value)) value.flow = true;
  return document.toString(options);
}
