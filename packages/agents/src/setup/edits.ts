import { isDeepStrictEqual } from "node:util";
import { FieldworkError, isTooDeep, messageOf, TOO_DEEP } from "@fieldwork/core";
import { lineEndingOf, positionsIn } from "@fieldwork/store/format/text";
import { isData } from "@fieldwork/store/format/yaml";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";

/** Each of these adds our part to the text of somebody's file, or takes it out, and leaves the rest as it is. */

const unreadable = (message: string, line?: number): FieldworkError =>
  new FieldworkError("VALIDATION_ERROR", message, { line });

/** Both parsers go down by recursion, and so does whatever compares their results. */
function shallow<T>(read: () => T): T {
  try {
    const value = read();
    if (!isTooDeep(value)) return value;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw unreadable(`it ${TOO_DEEP}.`);
}

function readJson(text: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown =
    shallow(() => parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })) ?? {};
  const [fault] = errors;
  if (fault)
    throw unreadable(`it is not JSON (${printParseErrorCode(fault.error)}).`, positionsIn(text)(fault.offset).line);
  if (!isData(value)) throw unreadable("it is not a JSON object.");
  return value;
}

export function valueAt(text: string, path: JSONPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    readJson(text),
  );
}

/** With no value it removes the entry, and then each object or list above it that this has emptied. */
export function setJson(text: string, path: JSONPath, value: unknown): string {
  if (JSON.stringify(valueAt(text, path)) === JSON.stringify(value)) return text;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length, eol: lineEndingOf(text) };
  const source = text.trim() === "" ? "{}\n" : text;
  let edited: string;
  try {
    edited = applyEdits(source, modify(source, path, value, { formattingOptions }));
  } catch (error) {
    throw unreadable(`\`${path[0]}\` does not have the form that the agent reads (${messageOf(error)}).`);
  }
  const above = path.slice(0, -1);
  const isEmptied = value === undefined && above.length > 0 && Object.keys(valueAt(edited, above) ?? {}).length === 0;
  return isEmptied ? setJson(edited, above, undefined) : edited;
}

/** Puts lines between two marks, at the end of the text unless they are there already. With none, the marks go too. */
export function setBlock(text: string, [open, close]: [string, string], lines: readonly string[] | undefined): string {
  const eol = lineEndingOf(text);
  const block = lines && [open, ...lines, close].join(eol);
  const [start, end] = [text.indexOf(open), text.indexOf(close)];
  if (start < 0 && end < 0)
    return block ? `${text}${text === "" ? "" : text.endsWith("\n") ? eol : eol + eol}${block}${eol}` : text;
  if (start < 0 || end < start)
    throw unreadable(
      `it has only one of the marks ${open} and ${close}.`,
      positionsIn(text)(Math.max(start, end)).line,
    );
  const [before, after] = [text.slice(0, start), text.slice(end + close.length)];
  return block ? before + block + after : before.replace(/(?<=\n)\r?\n$/, "") + after.replace(/^\r?\n/, "");
}

/** Parts our server's table from all the other settings. */
function readToml(text: string): { server: unknown; others: unknown } {
  try {
    const { mcp_servers: servers, ...settings } = shallow<Record<string, unknown>>(() => parseToml(text));
    const { fieldwork: server, ...otherServers } = isData(servers) ? servers : {};
    return { server, others: [settings, otherServers] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw unreadable(`${error.message.split("\n")[0]}.`, error.line);
  }
}

export const tomlServer = (text: string): unknown => readToml(text).server;

/** The table goes between marks. Whatever an agent or a person has since put there with it stays, and so do their arguments. */
export function setTomlServer(
  text: string,
  entry: (old: unknown) => { command: string; args: string[] } | undefined,
): string {
  const { server: old, others } = readToml(text);
  const wanted = entry(old);
  const [open, close] = ["# fieldwork:begin", "# fieldwork:end"];
  const inside = text.includes(open)
    ? text
        .slice(text.indexOf(open) + open.length, text.indexOf(close))
        .trim()
        .split(/\r?\n/)
    : [];
  // A server of that name which somebody wrote by hand is theirs.
  if (old !== undefined && inside.length === 0) return text;
  if (wanted && isData(old) && isDeepStrictEqual([old.command, old.args], [wanted.command, wanted.args])) return text;
  const isOurs = (line: string): boolean => /^\[mcp_servers\.fieldwork[\].]/.test(line);
  const foreign = inside.findIndex((line) => line.startsWith("[") && !isOurs(line));
  const [own, after] = foreign < 0 ? [inside, []] : [inside.slice(0, foreign), inside.slice(foreign)];
  const extra = own
    .slice(1)
    .join("\n")
    .replace(/^(?:command *=.*|args *= *\[(?:"(?:\\.|[^"\\])*"|[^\]"])*\].*)\n?/gm, "")
    .split("\n")
    .filter(Boolean);
  const lines = wanted && [
    "[mcp_servers.fieldwork]",
    `command = ${JSON.stringify(wanted.command)}`,
    `args = ${JSON.stringify(wanted.args)}`,
    ...extra,
  ];
  const eol = lineEndingOf(text);
  const edited = setBlock(
    text.replace(close, () => [close, ...after].join(eol)),
    [open, close],
    lines,
  );
  if (isDeepStrictEqual(readToml(edited).others, others)) return edited;
  throw unreadable("the fieldwork server cannot be changed without changing other settings.");
}
