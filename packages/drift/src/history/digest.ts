import { explicitAnchorsIn } from "../documents/anchors.ts";
import { headingIn } from "../documents/document.ts";
import { declaredIn } from "../tree/declarations.ts";
import { isManifest, requirementIn } from "../tree/manifests.ts";
import { roleOf } from "../tree/roles.ts";
import { printOf } from "../words.ts";
import { editsIn } from "./edits.ts";
import type { Edit, FilePatch, Hunk, LostAnchor, Removal, Step } from "./step.ts";

/** Longer lines of code are data or a tool's output. */
const LONGEST_CODE = 240;
/** Code is rewritten far more often than it changes a fact, and a fact takes few words. */
const LONGEST_SWAP = 60;
/** A commit that edits more lines of code than this is a sweep, whose first edits tell all that the rest would. */
const MOST_EDITS = 1500;

export type Patched = Omit<Step, "commit" | "moved" | "deleted">;

/** Keeps of a commit's patch what can make a document untrue. */
export function digest(patches: readonly FilePatch[]): Patched {
  const documents = patches.filter(({ path }) => roleOf(path) === "document");
  const sources = patches.filter(({ path }) => roleOf(path) === "source");
  const prints = (side: "added" | "removed"): Set<number> =>
    new Set(documents.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk[side].map(printOf))));
  const [added, removed] = [prints("added"), prints("removed")];
  return {
    edits: [
      ...documents
        .flatMap(({ path, hunks }) => hunks.flatMap((hunk) => editsIn(path, hunk)))
        .filter(({ swaps }) => swaps.length > 0),
      ...codeEdits([...sources, ...patches.filter(({ path }) => roleOf(path) === "test")]),
    ],
    removals: removalsIn(sources),
    versions: sources
      .filter(({ path }) => isManifest(path))
      .flatMap(({ path, hunks }) =>
        hunks.flatMap(({ removed }) =>
          removed.flatMap((line) => requirementIn(path, line) ?? []).map((each) => ({ ...each, file: path })),
        ),
      ),
    anchors: documents.flatMap(({ path, hunks }) => hunks.flatMap((hunk) => anchorsLostIn(path, hunk))),
    grew: documents.filter(({ hunks }) => hunks.some((hunk) => hunk.added.some(holdsAnchor))).map(({ path }) => path),
    wrote: [...added].filter((print) => !removed.has(print)),
  };
}

function codeEdits(sources: readonly FilePatch[]): Edit[] {
  const isSmall = ({ swaps, before, after }: Edit): boolean =>
    swaps.length > 0 &&
    swaps.length <= 3 &&
    Math.max(before.length, after.length) <= LONGEST_CODE &&
    swaps.some(
      ([start, end, newStart, newEnd]) =>
        end - start <= LONGEST_SWAP &&
        newEnd - newStart <= LONGEST_SWAP &&
        /\w/.test(before.slice(start, end) + after.slice(newStart, newEnd)),
    );
  const edits: Edit[] = [];
  for (const { path, hunks } of sources)
    for (const hunk of hunks) if (edits.length < MOST_EDITS) edits.push(...editsIn(path, hunk).filter(isSmall));
  return edits;
}

function removalsIn(sources: readonly FilePatch[]): Removal[] {
  const removals: Removal[] = [];
  const seen = new Set<string>();
  let written: Set<string> | undefined;
  for (const { path, hunks } of sources)
    for (const { removed, oldLine } of hunks)
      for (const [at, text] of removed.entries()) {
        const declared = text.length > LONGEST_CODE ? [] : declaredIn(path, text);
        if (declared.length === 0) continue;
        written ??= new Set(
          sources.flatMap((each) =>
            each.hunks.flatMap(({ added }) =>
              added.flatMap((line) => (line.length > LONGEST_CODE ? [] : declaredIn(each.path, line))),
            ),
          ),
        );
        const names = declared.filter((name) => !written?.has(name) && !seen.has(name));
        for (const name of names) seen.add(name);
        if (names.length > 0) removals.push({ file: path, line: oldLine + at, text: text.trim(), names });
      }
  return removals;
}

const holdsAnchor = (text: string): boolean => headingIn(text) !== undefined || explicitAnchorsIn(text).length > 0;

function anchorsLostIn(file: string, { removed, added }: Hunk): LostAnchor[] {
  const [olds, news] = [removed.filter(holdsAnchor), added.filter(holdsAnchor)];
  const [gone, come] = [olds.filter((text) => !news.includes(text)), news.filter((text) => !olds.includes(text))];
  // Where a whole section was swapped for another, the new heading is not the old one's successor.
  const isRetitling = gone.length === come.length && removed.length <= 4 * gone.length;
  const edits =
    gone.length > 0 && !isRetitling ? editsIn(file, { removed: gone, added: come, oldLine: 0, newLine: 0 }) : [];
  return gone.map((before, at) => ({
    file,
    before,
    after: isRetitling ? come[at] : edits.find((edit) => edit.before === before.trim())?.after,
  }));
}
