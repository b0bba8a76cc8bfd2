import { memo } from "@fieldwork/core";
import type { Document } from "../documents/document.ts";
import { patternOf } from "../words.ts";
import type { History } from "./history.ts";

/** Tells the last step in which somebody wrote these words in a document. Words written since a change are still in use. */
export function lastUseIn(documents: readonly Document[], history: History): (words: string) => number {
  const known = new Map<string, number>();
  return (words) =>
    memo(known, words, () => {
      const pattern = patternOf(words);
      const lines = documents.flatMap(({ text, lines }) =>
        pattern.test(text) ? lines.filter((line) => pattern.test(line.text)) : [],
      );
      return lines.reduce((last, { text }) => Math.max(last, history.writtenAt(text, words)), -1);
    });
}
