import { type Entry, memo } from "@fieldwork/core";
import { stemmer } from "stemmer";

/** Scripts that put no spaces between words. */
const UNSPACED =
  "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, "g");
const ASCII_WORD = /[a-z0-9]+(?:\+\+|#(?![a-z0-9]))?/g;
const TITLE_WEIGHT = 3;

const stems = new Map<string, string>();
const stem = (word: string): string =>
  word.length > 40 ? [...word].slice(0, 200).join("") : memo(stems, word, () => stemmer(word));

/**
 * Words without case, accents or endings. Unspaced scripts become overlapping pairs of characters. Unlike the terms that
 * texts are compared by, these keep stop words, numbers and `c++`, since a search may ask for any of them.
 */
function split(text: string, use: "document" | "query"): string[] {
  if (!/[^\0-\x7f]/.test(text)) return (text.toLowerCase().match(ASCII_WORD) ?? []).map(stem);
  const folded = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .toLowerCase();
  const pairs = (folded.match(UNSPACED_RUN) ?? []).flatMap((run) => {
    const characters = [...run];
    const doubles = characters.slice(1).map((second, at) => characters[at] + second);
    return use === "query" && doubles.length > 0 ? doubles : [...characters, ...doubles];
  });
  const words = folded.replace(UNSPACED_RUN, " ").match(/[\p{L}\p{M}\p{N}]+(?:\+\+|#(?![a-z0-9]))?/gu) ?? [];
  return [...words.map(stem), ...pairs];
}

export const queryTerms = (query: string): string[] => [...new Set(split(query, "query"))];

export const textTerms = (text: string): string[] => split(text, "document");

function valuesIn(value: unknown): string {
  return typeof value === "object"
    ? Object.values(value ?? {})
        .map(valuesIn)
        .join(" ")
    : String(value ?? "");
}

/** What a chunk is found by: its name and title, which count more, and every value in its body. */
export function documentTerms({ record: { chunk }, body }: Entry): string[] {
  if (!chunk || chunk.origin) return [];
  const title = textTerms(`${chunk.name ?? ""} ${valuesIn(body.title)}`);
  return [...Array.from({ length: TITLE_WEIGHT }, () => title).flat(), ...textTerms(valuesIn(body))];
}
