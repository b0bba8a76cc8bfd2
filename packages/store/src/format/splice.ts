import { isDeepStrictEqual } from "node:util";
import { FieldworkError } from "@fieldwork/core";
import { isCollection, isMap, isNode, isPair, isScalar, isSeq } from "yaml";
import { lineEndingOf } from "./text.ts";
import { type Data, isData, readYaml, writeYaml, type Yaml } from "./yaml.ts";

/** Sets top-level keys of a YAML text, or removes those set to undefined. Every other byte stays. */
export function editYaml(source: string, keys: Data, lineEnding = lineEndingOf(source)): string {
  let [edited, yaml] = [source, readYaml(source)];
  for (const [key, value] of Object.entries(keys)) {
    const data = yaml.data ?? {};
    if (isDeepStrictEqual(Object.hasOwn(data, key) ? data[key] : undefined, value)) continue;
    edited = spliceKey(edited, yaml, key, value, lineEnding);
    yaml = readYaml(edited);
    // An anchor that another key uses, or an odd layout, can make a splice mean something else.
    if (!isDeepStrictEqual(yaml.data, JSON.parse(JSON.stringify({ ...data, [key]: value })))) {
      throw new FieldworkError("VALIDATION_ERROR", `The key "${key}" cannot be changed without changing others.`, {
        hint: "Edit it by hand.",
      });
    }
  }
  return edited;
}

function spliceKey(source: string, { document, data }: Yaml, key: string, value: unknown, lineEnding: string): string {
  const map = isMap(document.contents) ? document.contents : undefined;
  const render = (values: unknown, flow = false): string =>
    writeYaml(values, flow ? "flow" : "any").replaceAll("\n", lineEnding);
  if (map?.flow) return render({ ...data, [key]: value });
  const pair = map?.items.find((item) => isScalar(item.key) && item.key.value === key);
  if (!pair) return `${source}${/[^\r\n]$/.test(source) ? lineEnding : ""}${render({ [key]: value })}`;

  const [start, end] = spanOf(source, pair);
  if (value === undefined) return source.slice(0, lineStart(source, start)) + source.slice(lineEnd(source, end));
  const inPlace = spliceItems(source, pair.value, data?.[key], value, render);
  const isFlow = isCollection(pair.value) && pair.value.flow;
  return (
    inPlace ?? source.slice(0, start) + render({ [key]: value }, isFlow).replace(/[\r\n]+$/, "") + source.slice(end)
  );
}

/** Changes a block list or mapping item by item, so that the others keep their lines, quoting and comments. */
function spliceItems(
  source: string,
  node: unknown,
  before: unknown,
  after: unknown,
  render: (values: unknown) => string,
): string | undefined {
  const itemsOf = (value: unknown): unknown[] => {
    if (isSeq(node)) return Array.isArray(value) ? value.map((item) => [item]) : [];
    return isData(value) ? Object.entries(value).map((entry) => Object.fromEntries([entry])) : [];
  };
  const [old, wanted] = [itemsOf(before), itemsOf(after)];
  if (!isCollection(node) || node.flow || wanted.length === 0) return undefined;
  const spans = node.items.map((item) => spanOf(source, item));
  const lines = spans.map(([start, end]) => [lineStart(source, start), lineEnd(source, end)] as const);
  const leads = spans.map(([start], at) => source.slice(lines[at]?.[0], start));
  const indent = /^ */.exec(leads[0] ?? "")?.[0] ?? "";
  const isRegular =
    leads.every((lead) => (isSeq(node) ? /^ *- +$/ : /^ +$/).test(lead)) &&
    /[\r\n]/.test(source.charAt((lines.at(-1)?.[1] ?? 0) - 1)) &&
    // JavaScript orders numeric keys first, so the entries would not line up with the lines.
    !(isData(before) && Object.keys(before).some((key) => /^\d+$/.test(key)));
  if (!isRegular) return undefined;

  let [edited, offset, next] = ["", 0, 0];
  const write = (items: unknown[]): string =>
    items.map((item) => render(item).replace(/[^\r\n]+/g, `${indent}$&`)).join("");
  const wantedAt = new Map(wanted.map((item, at) => [JSON.stringify(item), at] as const).reverse());
  for (const [at, [start, end]] of lines.entries()) {
    const kept = wantedAt.get(JSON.stringify(old[at])) ?? -1;
    edited += source.slice(offset, start);
    if (kept >= next) edited += write(wanted.slice(next, kept)) + source.slice(start, end);
    [offset, next] = [end, Math.max(next, kept + 1)];
  }
  return edited + write(wanted.slice(next)) + source.slice(offset);
}

/** A node's first and last offsets. A block's own range would include the blank lines and comments after it. */
function spanOf(source: string, node: unknown): [number, number] {
  if (isPair(node)) return [spanOf(source, node.key)[0], spanOf(source, node.value ?? node.key)[1]];
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  if (isCollection(node) && !node.flow) return [start, spanOf(source, node.items.at(-1))[1]];
  let last = end;
  while (last > 0 && " \t\r\n".includes(source.charAt(last - 1))) last--;
  return [start, last];
}

function lineStart(source: string, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n".includes(source.charAt(start - 1))) start--;
  return start;
}

/** The offset after the line break that ends this line. */
function lineEnd(source: string, offset: number): number {
  const rest = /[^\r\n]*(?:\r\n?|\n)?/y;
  rest.lastIndex = offset;
  return offset + (rest.exec(source)?.[0].length ?? 0);
}
