import { explicitAnchorsIn } from "../documents/anchors.ts";
import { headingIn } from "../documents/document.ts";
import { declaredIn } from "../tree/declarations.ts";
import { isManifest, requirementIn } from "../tree/manifests.ts";
import { roleOf } from "../tree/roles.ts";
import { holdsSettings, settingsIn } from "../tree/settings.ts";
import { grouped, lineHash, splitWords } from "../words.ts";
import { editsIn } from "./edits.ts";
import type { ChangedLine, ChangedSetting, FilePatch, HistoryStep, Hunk, LostAnchor, Removal } from "./step.ts";

/** Longer lines of code are data or a tool's output. */
const LONGEST_CODE = 240;
/** Code is rewritten far more often than it changes a fact, and a fact takes few words. */
const LONGEST_SWAP = 60;
/** A commit that edits more lines of code than this is a sweep, whose first edits tell all that the rest would. */
const MOST_EDITS = 1500;

interface FileHunk {
  path: string;
  hunk: Hunk;
}

export type PatchDigest = Omit<HistoryStep, "commit" | "moved" | "deleted">;

/** Reduces a commit's patch to the parts that can make a document untrue. */
export function digestPatches(patches: readonly FilePatch[], isRecent: boolean): PatchDigest {
  const [documents = [], sources = [], tests = []] = ["document", "source", "test"].map((role) =>
    patches
      .filter(({ path }) => roleOf(path) === role)
      .flatMap(({ path, hunks }) => hunks.map((hunk): FileHunk => ({ path, hunk }))),
  );
  const [added, removed] = [new Set<number>(), new Set<number>()];
  for (const { hunk } of documents) {
    for (const line of hunk.added) added.add(lineHash(line));
    for (const line of hunk.removed) removed.add(lineHash(line));
  }
  const removals = removalsIn(sources);
  const names = new Set(removals.flatMap((removal) => removal.names.flatMap((name) => splitWords(name).slice(-1))));
  const holdsName = (line: string): boolean => names.size > 0 && splitWords(line).some((word) => names.has(word));
  return {
    edits: [
      ...documents.flatMap(({ path, hunk }) => editsIn(path, hunk)).filter(({ swaps }) => swaps.length > 0),
      ...codeEdits(sources.filter(({ hunk }) => hunk.added.length > 0 && hunk.removed.some(holdsName))).filter(
        ({ before }) => holdsName(before),
      ),
    ],
    minorEdits: isRecent
      ? [...codeEdits(sources).filter(({ before }) => !holdsName(before)), ...codeEdits(tests)]
      : undefined,
    settings: sources.flatMap(settingsChangedIn),
    removals,
    versions: sources.flatMap(({ path, hunk }) =>
      (isManifest(path) ? hunk.removed : [])
        .flatMap((line) => requirementIn(path, line) ?? [])
        .map((each) => ({ ...each, file: path })),
    ),
    anchors: documents.flatMap((each, at) => anchorsLostIn(each, documents[at + 1])),
    grew: [...new Set(documents.filter(({ hunk }) => hunk.added.some(holdsAnchor)).map(({ path }) => path))],
    wrote: [...added].filter((hash) => !removed.has(hash)),
  };
}

function codeEdits(hunks: readonly FileHunk[]): ChangedLine[] {
  const isSmall = ({ swaps, before, after }: ChangedLine): boolean =>
    swaps.length <= 3 &&
    Math.max(before.length, after.length) <= LONGEST_CODE &&
    swaps.some(
      ([start, end, newStart, newEnd]) =>
        Math.max(end - start, newEnd - newStart) <= LONGEST_SWAP &&
        /\w/.test(before.slice(start, end) + after.slice(newStart, newEnd)),
    );
  const edits: ChangedLine[] = [];
  for (const { path, hunk } of hunks) if (edits.length < MOST_EDITS) edits.push(...editsIn(path, hunk).filter(isSmall));
  return edits;
}

function settingsChangedIn({ path, hunk }: FileHunk): ChangedSetting[] {
  const read = (lines: string[]): [string, string][] =>
    lines.flatMap((line) => (line.length > LONGEST_CODE ? [] : settingsIn(line)));
  const olds = hunk.added.length > 0 && hunk.removed.length > 0 && holdsSettings(path) ? read(hunk.removed) : [];
  const news = olds.length > 0 ? grouped(read(hunk.added)) : undefined;
  return olds.flatMap(([key, old]) => (news?.get(key)?.includes(old) === false ? { file: path, key, old } : []));
}

function removalsIn(sources: readonly FileHunk[]): Removal[] {
  const namesIn = (path: string, line: string): string[] => (line.length > LONGEST_CODE ? [] : declaredIn(path, line));
  const removals: Removal[] = [];
  const seen = new Set<string>();
  for (const { path, hunk } of sources)
    for (const [at, text] of hunk.removed.entries()) {
      const names = namesIn(path, text).filter((name) => !seen.has(name));
      for (const name of names) seen.add(name);
      if (names.length > 0) removals.push({ file: path, line: hunk.oldLine + at, text: text.trim(), names });
    }
  if (removals.length === 0) return [];
  const written = new Set(sources.flatMap(({ path, hunk }) => hunk.added.flatMap((line) => namesIn(path, line))));
  return removals
    .map((removal) => ({ ...removal, names: removal.names.filter((name) => !written.has(name)) }))
    .filter(({ names }) => names.length > 0);
}

const holdsAnchor = (text: string): boolean => headingIn(text) !== undefined || explicitAnchorsIn(text).length > 0;

function anchorsLostIn(
  { path: file, hunk: { removed, added, oldLine } }: FileHunk,
  next: FileHunk | undefined,
): LostAnchor[] {
  const [olds, news] = [removed.filter(holdsAnchor), added.filter(holdsAnchor)];
  const [gone, come] = [olds.filter((text) => !news.includes(text)), news.filter((text) => !olds.includes(text))];
  // Where a whole section was swapped for another, the new heading is not the old one's successor.
  const body =
    gone.length > 0 && next?.path === file && next.hunk.oldLine <= oldLine + removed.length + 1 ? next.hunk : undefined;
  const isRewritten = body && body.removed.length > 0 && body.added.length > 0 && editsIn(file, body).length === 0;
  const isRetitling =
    !isRewritten && gone.length === come.length && Math.max(removed.length, added.length) <= 2 * gone.length;
  const edits =
    gone.length > 0 && !isRetitling ? editsIn(file, { removed: gone, added: come, oldLine: 0, newLine: 0 }) : [];
  return gone.map((before, at) => ({
    file,
    before,
    after: isRetitling
      ? come[at]
      : edits.find(
          (edit) => edit.before === before.trim() && splitWords(before).some((word) => edit.after.includes(word)),
        )?.after,
  }));
}
