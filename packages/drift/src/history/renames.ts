import type { DriftEvidence } from "@fieldwork/core";
import { distance } from "fastest-levenshtein";
import { declaredIn } from "../tree/declarations.ts";
import { grouped, partsOf, splitWords } from "../words.ts";
import { isPlainRename } from "./edits.ts";
import type { History } from "./history.ts";
import type { ChangedLine, Removal } from "./step.ts";

/** The share of a word's replacements that must agree for it to count as renamed. */
const AGREED = 0.6;

export const areAkin = (a: string, b: string): boolean =>
  partsOf(a).some((part) => partsOf(b).includes(part)) || distance(a, b) <= 2;

/** The word that a step wrote wherever it replaced this one, and an edit in which it did. */
function replacementIn(
  history: History,
  at: number,
  word: string,
  split: (text: string) => string[] = splitWords,
): { word: string; edit: ChangedLine } | undefined {
  const found = (history.steps[at]?.edits ?? []).flatMap((edit) => {
    if (!edit.before.includes(word)) return [];
    const [olds, news] = [split(edit.before), split(edit.after)];
    const [gone, come] = [olds.filter((each) => !news.includes(each)), news.filter((each) => !olds.includes(each))];
    if (!gone.includes(word)) return [];
    const swap = edit.swaps.find(([start, end]) => edit.before.slice(start, end) === word);
    const swapped = swap && split(edit.after.slice(swap[2], swap[3]));
    const next = swapped?.length === 1 ? swapped[0] : gone.length === 1 && come.length === 1 ? come[0] : undefined;
    return next ? { word: next, edit } : [];
  });
  const [most] = [...grouped(found.map((each) => [each.word, each])).values()].sort((a, b) => b.length - a.length);
  const [first] = most ?? [];
  if (!most || !first || most.length <= found.length * AGREED) return undefined;
  // A use may have gone over to another name that was there all along. A rename changes the declaration too.
  const declares = (file: string, text: string, name: string): boolean =>
    declaredIn(file, text).some((each) => each.endsWith(name));
  const declaration = most.find(
    ({ edit, word: next }) => declares(edit.file, edit.before, word) && declares(edit.file, edit.after, next),
  );
  if (declaration && (most.length > 1 || isPlainRename(declaration.edit))) return declaration;
  return areAkin(word, first.word) && most.length > 2 ? first : undefined;
}

/** Follows a name through its renames to what it is called today. `key` gives the name under which it is declared. */
export function presentName(
  history: History,
  name: string,
  exists: (name: string) => boolean,
  key: (name: string) => string = (each) => each,
  split?: (text: string) => string[],
): { word: string; edit: ChangedLine } | undefined {
  let [word, last] = [name, -1];
  for (;;) {
    const removed = history.removals.get(key(word));
    if (!removed || removed.at <= last) return undefined;
    const next = replacementIn(history, removed.at, word, split);
    if (!next || exists(next.word)) return next;
    [word, last] = [next.word, removed.at];
  }
}

/** What shows that a name is gone: the line that renamed it, or else the one that was removed. */
export const proofOfRemoval = ({ file, line, text }: Removal, rename: ChangedLine | undefined): DriftEvidence =>
  rename ? { file: rename.file, line: rename.line, quote: rename.after } : { file, line, quote: text };
