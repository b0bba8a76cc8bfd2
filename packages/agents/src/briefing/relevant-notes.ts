import { posix } from "node:path";
import { compareText, isEngineRecord, LIMITS } from "@fieldwork/core";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { search } from "@fieldwork/store/index/search";
import { STOP_WORDS, wordSet } from "@fieldwork/text";
import type { ReadableField } from "./readable-field.ts";

/** How many search hits each word contributes. */
const PER_WORD = 200;
/** Notes below this share of the best score are dropped, since they only share a common word with the task. */
const LEAST_SHARE = 0.35;
/** The weight of a word in a note's name, which shows that the note is about it. */
const IN_TITLE = 3;
const NAMES_FILE = 20;

/** Nearly any task or path has one of these. */
const COMMON = wordSet("please make add use src lib index main test tests");

export function searchWords(task: string, files: readonly string[]): string[] {
  const paths = files
    .map((file) => file.replace(/\.\w+$/, ""))
    .flatMap((stem) => [stem, stem.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")]);
  const words =
    [...paths, task]
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...new Set(words)]
    .filter((word) => !STOP_WORDS.has(word) && !COMMON.has(word) && !/^[ -~]$/.test(word))
    .slice(0, LIMITS.searchTerms);
}

/** The notes relevant to a task or to files, best first. Rare words weigh more than common ones, and naming a file weighs most. */
export function relevantNotes(
  { field, view }: ReadableField,
  words: readonly string[],
  files: readonly string[],
): string[] {
  const scores = new Map<string, number>();
  const add = (id: string, score: number): unknown => scores.set(id, (scores.get(id) ?? 0) + score);
  for (const word of words) {
    const hits = search(view, word.slice(0, LIMITS.searchTerms / 2), PER_WORD);
    const weight = Math.log(1 + Math.min(field.records.size, 2 * PER_WORD) / (hits.length || 1));
    for (const [rank, id] of hits.entries())
      add(id, weight * (id.toLowerCase().includes(word) ? IN_TITLE : 1 - rank / (2 * hits.length)));
  }
  for (const id of [...scores.keys()]) {
    const { text = "", paths } = field.body(id);
    const globs = [paths].flat().filter((glob) => typeof glob === "string");
    if (files.some((file) => isPathAmong(globs, file) || text.includes(posix.basename(file)))) add(id, NAMES_FILE);
  }
  for (const file of files) {
    const id = field.records.get(file)?.chunk?.id;
    if (id === undefined) continue;
    add(id, 2 * NAMES_FILE);
    for (const { chunk_id, scope_id, type } of [...field.placementsOf(id), ...field.placementsOn(id)])
      if (type === "relates") add(chunk_id === id ? scope_id : chunk_id, NAMES_FILE);
  }
  const isNote = (id: string): boolean => {
    const path = field.file(id)?.path ?? "";
    return (
      view.readable(id) &&
      !!field.body(id).text &&
      !isEngineRecord(path) &&
      !/^(?:policies|patterns|core|fields\/(?:invocables|agents|wires))\//.test(path)
    );
  };
  const ranked = [...scores]
    .filter(([id]) => isNote(id))
    .sort(([a, first], [b, second]) => second - first || compareText(a, b));
  const least = LEAST_SHARE * Math.min(ranked[0]?.[1] ?? 0, NAMES_FILE);
  return ranked.flatMap(([id, score]) => (score >= least ? id : []));
}
