import { posix } from "node:path";
import { memo } from "@fieldwork/core/memo";
import { readObjects, type TreeChange } from "@fieldwork/store/git/objects";
import type { Repository } from "@fieldwork/store/git/repository";
import { beyond, type Counts, nameOf, PHRASE_WORDS, readText, type Text, total, wordsIn } from "./passages.ts";

/** What more files than this gain is boilerplate, and says nothing of where a text went. */
const MOST_HEIRS = 8;
const READ_AT_ONCE = 200;

/** How the change of one file depends on the changes of others. */
export interface Ties {
  /** The changes that took in its text, or may have. */
  heirs: Set<TreeChange>;
  /** Those, and all others without which it would be half of a change. */
  needs: Set<TreeChange>;
  /** For a removed file, the new one that it became. */
  renamedTo?: TreeChange;
  /** It takes out text that shows nowhere else. Any change that `adds` may have it in other words. */
  cuts: boolean;
  adds: boolean;
}

interface Edit extends Ties {
  change: TreeChange;
  lost: Text;
  gained: Text;
}

async function readEdits(repository: Repository, changes: readonly TreeChange[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (let from = 0; from < changes.length; from += READ_AT_ONCE) {
    const batch = changes.slice(from, from + READ_AT_ONCE);
    const contents = await readObjects(
      repository,
      batch.flatMap(({ before, after }) => [before?.id ?? "0", after?.id ?? "0"]),
    );
    for (const [at, change] of batch.entries()) {
      const [before, after] = [readText(contents[2 * at]), readText(contents[2 * at + 1])];
      const [lost, gained] = [beyond(before, after), beyond(after, before)];
      const cuts = !change.after || total(lost.words) >= 2 * total(gained.words) + PHRASE_WORDS;
      const adds = !change.before || gained.words.size > 0;
      edits.push({ change, lost, gained, cuts, adds, heirs: new Set(), needs: new Set() });
    }
  }
  return edits;
}

/** Finds the edits of other files by their keys. */
function finder(edits: readonly Edit[], keysOf: (edit: Edit) => Iterable<string>, most = MOST_HEIRS) {
  const index = new Map<string, Edit[]>();
  for (const edit of edits) for (const key of keysOf(edit)) memo(index, key, () => []).push(edit);
  return (key: string, { change }: Edit): Edit[] => {
    const found = index.get(key) ?? [];
    return found.length > most ? [] : found.filter((other) => other.change.path !== change.path);
  };
}

/** Every name by which a link can mean this file. */
const namesOf = ({ path }: TreeChange): string[] =>
  nameOf(path)
    .split("/")
    .map((_, at, parts) => parts.slice(at).join("/"));

/** Short words, but for numbers, are in any two texts. */
const isTelling = (word: string): boolean => !/^[a-z]{1,3}$/.test(word);

/**
 * Works out which changes belong together from what they do to the text, since a program that saves files does not say.
 * A change needs those that took in what it took out, and where that is most of either, they need each other. A removed
 * file needs the changes that took out the links to it, and a new link needs the new file that it leads to.
 */
export async function tiesAmong(
  repository: Repository,
  changes: readonly TreeChange[],
): Promise<Map<TreeChange, Ties>> {
  const edits = await readEdits(repository, changes);
  const withBlob = finder(edits, ({ change }) => (change.after ? [change.after.id] : []), Infinity);
  const withPhrase = finder(edits, ({ gained }) => gained.phrases.keys());
  const withWord = finder(edits, ({ gained }) => gained.words.keys());
  const unlinking = finder(edits, ({ lost }) => lost.names.keys(), Infinity);
  const creating = finder(edits, ({ change }) => (change.before ? [] : namesOf(change)));
  const renamed = new Set<Edit>();

  for (const edit of edits) {
    const { change, lost, gained, heirs, needs } = edit;
    const shares = new Map<Edit, number>();
    for (const [phrase, times] of lost.phrases)
      for (const heir of withPhrase(phrase, edit))
        shares.set(heir, (shares.get(heir) ?? 0) + Math.min(times, heir.gained.phrases.get(phrase) ?? 0));
    const isMostOf = (share: number, phrases: Counts): boolean => share > 0 && 2 * share >= total(phrases);
    const isFree = (heir: Edit): boolean => !change.after && !heir.change.before && !renamed.has(heir);

    const copies = change.before && !change.after ? withBlob(change.before.id, edit).filter(isFree) : [];
    const stem = posix.basename(change.path);
    const copy = copies.find((each) => posix.basename(each.change.path) === stem) ?? copies[0];
    const ranked = copy ? [] : [...shares].sort(([, a], [, b]) => b - a);
    const [successor = copy] =
      ranked.find(
        ([heir, share]) => isFree(heir) && isMostOf(share, lost.phrases) && isMostOf(share, heir.gained.phrases),
      ) ?? [];
    if (successor) {
      renamed.add(successor);
      edit.renamedTo = successor.change;
      heirs.add(successor.change);
      successor.needs.add(change);
    }
    // One phrase in common is chance, unless it is all there is.
    for (const [heir, share] of ranked) {
      const isMost = isMostOf(share, lost.phrases) || isMostOf(share, heir.gained.phrases);
      if (isMost || share >= PHRASE_WORDS) heirs.add(heir.change);
      if (isMost) heir.needs.add(change);
    }
    const moved = ranked.reduce((sum, [, share]) => sum + share, 0);
    edit.cuts &&= !successor && !isMostOf(moved, lost.phrases);
    if (edit.cuts)
      for (const word of [...lost.words.keys(), ...(change.after ? [] : wordsIn(nameOf(stem)))].filter(isTelling))
        for (const heir of withWord(word, edit)) heirs.add(heir.change);

    for (const heir of heirs) needs.add(heir);
    if (!change.after)
      for (const name of namesOf(change)) for (const other of unlinking(name, edit)) needs.add(other.change);
    for (const name of gained.names.keys()) for (const other of creating(name, edit)) needs.add(other.change);
  }
  return new Map(
    edits.map(({ change, heirs, needs, renamedTo, cuts, adds }) => [change, { heirs, needs, renamedTo, cuts, adds }]),
  );
}

/** The removed files among these changes that were renamed, each with the new file that it became. */
export async function renamesAmong(
  repository: Repository,
  changes: readonly TreeChange[],
): Promise<Map<TreeChange, TreeChange>> {
  const ends = changes.filter(({ before, after }) => !before !== !after);
  if (ends.every(({ before }) => before) || ends.every(({ after }) => after)) return new Map();
  const ties = await tiesAmong(repository, ends);
  return new Map([...ties].flatMap(([change, { renamedTo }]) => (renamedTo ? [[change, renamedTo]] : [])));
}
