import { sole, wordsOf } from "../words.ts";
import type { History } from "./history.ts";
import type { Edit } from "./step.ts";

/** The word that a step wrote wherever it replaced this one, and an edit in which it did. */
export function replacementIn(
  history: History,
  at: number,
  word: string,
  split: (text: string) => string[] = wordsOf,
): { word: string; edit: Edit } | undefined {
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
  const most = found.find((each) => found.filter((other) => other.word === each.word).length > found.length * 0.6);
  return sole(found.map((each) => each.word)) ? found[0] : most;
}

/** Follows a name through its renames to what it is called today. `key` gives the name under which it is declared. */
export function presentName(
  history: History,
  name: string,
  exists: (name: string) => boolean,
  key: (name: string) => string = (each) => each,
  split?: (text: string) => string[],
): { word: string; edit: Edit } | undefined {
  let [word, last] = [name, -1];
  for (
    let removed = history.removalOf(key(word));
    removed && removed.at > last;
    removed = history.removalOf(key(word))
  ) {
    const next = replacementIn(history, removed.at, word, split);
    if (!next || exists(next.word)) return next;
    [word, last] = [next.word, removed.at];
  }
  return undefined;
}
