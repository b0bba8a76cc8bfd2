import { jsonIn } from "@fieldwork/core";

/** Bounds the work that a reply full of unmatched brackets can cause. */
const MAX_STARTS = 200;

/** Parses JSON into a list of one value, or an empty list if the text is not JSON. */
export function parseAsList(text: string): unknown[] {
  const value = jsonIn(text);
  return value === undefined ? [] : [value];
}

/** The index after the bracket that closes the one at `start`. */
function endOf(text: string, start: number): number | undefined {
  let [depth, quoted] = [0, false];
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += char === "\\" ? 1 : 0;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Outermost values only: a part of a broken or cut-off value might fit the schema, and would not be the answer. */
function bracketed(text: string): unknown[] {
  const values: unknown[] = [];
  const opening = /\{\s*["}]|\[\s*(?:[-\d"[\]{]|true|false|null)/g;
  for (let starts = 0, found = opening.exec(text); found && starts < MAX_STARTS; starts++, found = opening.exec(text)) {
    const end = endOf(text, found.index);
    if (end === undefined) break;
    values.push(...parseAsList(text.slice(found.index, end)));
    opening.lastIndex = end;
  }
  return values;
}

/** The JSON values in a reply, likeliest answer first. Later values rank higher: a model may quote, then answer. */
export function valuesIn(reply: string): unknown[] {
  const whole = parseAsList(reply);
  if (whole.length > 0) return whole;
  const text = reply.replace(/^\s*<think>.*?(?:<\/think>|$)/s, "");
  const fenced = [...text.matchAll(/```(?:json)?(.*?)```/gis)].flatMap(([, inside = ""]) => parseAsList(inside));
  return [...parseAsList(text), ...fenced.reverse(), ...bracketed(text).reverse()];
}
