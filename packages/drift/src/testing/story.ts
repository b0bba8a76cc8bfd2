import { isDocument } from "@fieldwork/core";
import { diffLines } from "diff";
import { detect } from "../detect.ts";
import { digestPatches } from "../history/digest.ts";
import { Tree } from "../tree/tree.ts";

/** A file's new text, `null` to delete it, or where it moves to. */
type Change = Record<string, string | null | { to: string }>;

function hunksOf(before = "", after = "") {
  const hunks = [];
  let [oldLine, newLine, open] = [1, 1, undefined];
  for (const { added, removed, value, count } of diffLines(before, after)) {
    if (added || removed) {
      open ??= { oldLine, newLine, removed: [], added: [] };
      if (hunks.at(-1) !== open) hunks.push(open);
      open[added ? "added" : "removed"].push(...value.replace(/\n$/, "").split("\n"));
    } else open = undefined;
    if (!added) oldLine += count;
    if (!removed) newLine += count;
  }
  return hunks;
}

/** Enough commits that the ones before them are no longer recent. */
export const TIME_PASSES: Change[] = Array.from({ length: 8 }, (_, at) => ({ "counter.txt": `${at}\n` }));

/** Runs the detectors on a history that starts with these files. The commits are named c1, c2 and so on. */
export function detectIn(start: Record<string, string>, changes: Change[] = [], isChange = false) {
  const texts = new Map(Object.entries(start));
  const steps = changes.map((change, at) => {
    const [moved, deleted, files] = [[], [], []];
    for (const [path, next] of Object.entries(change)) {
      const before = texts.get(path);
      texts.delete(path);
      if (next && typeof next === "object") {
        moved.push([path, next.to]);
        texts.set(next.to, before);
        continue;
      }
      if (next === null) deleted.push(path);
      else texts.set(path, next);
      files.push({ path, hunks: hunksOf(before, next ?? "") });
    }
    return { commit: `c${at + 1}`, moved, deleted, ...digestPatches(files, true) };
  });
  const documents = [...texts.keys()].filter((path) => isDocument(path));
  const remotes = ["git@github.com:acme/shop.git"];
  return detect({ tree: new Tree(texts.keys(), texts), hasAllCode: true, steps, isChange, remotes, documents });
}

/** Each finding as `file:line quote`, and after an arrow its fixed line. */
export const found = (start: Record<string, string>, ...changes: Change[]): string[] =>
  detectIn(start, changes).findings.map(
    ({ file, line, quote, fix }) => `${file}:${line} ${quote}${fix ? ` → ${fix.text}` : ""}`,
  );
