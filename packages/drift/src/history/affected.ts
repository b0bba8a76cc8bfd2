import { alphanumerics, escapeRegExp } from "@fieldwork/core";
import { linksIn } from "../documents/links.ts";
import { lineHash } from "../words.ts";
import type { HistoryStep } from "./step.ts";

/** Any mention of a file contains one of these words: the last of its name or, for a folder's own page, of the folder's. */
export function cluesTo(path: string): string[] {
  const stem = path.replace(/(?<=[^/])\.\w+$/, "");
  return [stem, stem.replace(/\/(?:_?index|readme)$/i, "")].flatMap((each) =>
    alphanumerics(each.toLowerCase()).slice(-1),
  );
}

/**
 * A quick test of whether some steps can affect a link or a path in a line: they wrote the line, moved or retitled its
 * document, or took away, retitled or mended a link to what it names.
 */
export function affectedBy(steps: readonly HistoryStep[]): (path: string, text: string) => boolean {
  const written = new Set(steps.flatMap(({ wrote }) => wrote));
  const retitled = steps.flatMap(({ anchors }) => anchors.map(({ file }) => file));
  const changed = new Set([...retitled, ...steps.flatMap(({ moved }) => moved.map(([, to]) => to))]);
  const gone = steps.flatMap(({ moved, deleted }) => [...moved.map(([from]) => from), ...deleted]);
  const linked = steps.flatMap(({ edits }) =>
    edits.flatMap(({ before }) => linksIn({ number: 0, kind: "text", text: before })),
  );
  const named = new Set([
    ...gone,
    ...gone.flatMap((path) => path.split("/").slice(0, -1)),
    ...retitled,
    ...linked.map(({ target }) => target.replace(/\/?#.*/, "")),
  ]);
  const clues = new Set([...named].flatMap(cluesTo).flatMap((word) => [word, encodeURIComponent(word)]));
  const pattern = clues.size > 0 ? new RegExp([...clues].map(escapeRegExp).join("|"), "i") : undefined;
  return (path, text) =>
    changed.has(path) || pattern?.test(text) === true || (written.size > 0 && written.has(lineHash(text)));
}
