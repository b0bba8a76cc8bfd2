import { posix } from "node:path";
import { memo } from "@fieldwork/core/memo";
import { readVersions, type TreeChange } from "@fieldwork/git/objects";
import type { Repository } from "@fieldwork/git/repository";
import { beyond, type Counts, nameOf, PHRASE_WORDS, readText, type Text, total, wordsIn } from "./passages.ts";

/** What more files than this gain is boilerplate, and says nothing of where a text went. */
const MOST_HEIRS = 8;

/** How the change of one file depends on the changes of others. */
export interface Ties {
  /** The changes that took in its text, or may have. */
  heirs: Set<TreeChange>;
  /** Those, and all others without which it would be half of a change. */
  needs: Set<TreeChange>;
  /** It takes out text that shows nowhere else. Any change that `adds` may have it in other words. */
  cuts: boolean;
  adds: boolean;
}

interface Edit extends Ties {
  change: TreeChange;
  lost: Text;
  gained: Text;
}

/** Rewording puts in about as much as it takes out. */
const isCut = (lost: Text, gained: Text): boolean => total(lost.words) >= 2 * total(gained.words) + PHRASE_WORDS;

async function readEdits(repository: Repository, changes: readonly TreeChange[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for await (const [change, before, after] of readVersions(repository, changes, readText)) {
    const [lost, gained] = [beyond(before, after), beyond(after, before)];
    const cuts = !change.after || isCut(lost, gained);
    const adds = !change.before || gained.words.size > 0;
    edits.push({ change, lost, gained, cuts, adds, heirs: new Set(), needs: new Set() });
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

const isMostOf = (share: number, phrases: Counts): boolean => share > 0 && 2 * share >= total(phrases);

/** Makes a function that gives the edits which gained phrases that one lost, with how many, the most first. */
function sharer(edits: readonly Edit[]): (edit: Edit) => [Edit, number][] {
  const withPhrase = finder(edits, ({ gained }) => gained.phrases.keys());
  return (edit) => {
    const shares = new Map<Edit, number>();
    for (const [phrase, times] of edit.lost.phrases)
      for (const heir of withPhrase(phrase, edit))
        shares.set(heir, (shares.get(heir) ?? 0) + Math.min(times, heir.gained.phrases.get(phrase) ?? 0));
    return [...shares].sort(([, a], [, b]) => b - a);
  };
}

/** Each removed file with the new one that has its bytes, or else shares most of its text with it. */
function pairRenames(edits: readonly Edit[]): Map<Edit, Edit> {
  const born = edits.filter(({ change }) => !change.before);
  const withBlob = finder(born, ({ change }) => (change.after ? [change.after.id] : []), Infinity);
  const sharesOf = sharer(born);
  const free = new Set(born);
  const pairs = new Map<Edit, Edit>();
  for (const edit of edits) {
    const { path, before, after } = edit.change;
    if (!before || after) continue;
    const copies = withBlob(before.id, edit).filter((copy) => free.has(copy));
    const successor =
      copies.find(({ change }) => posix.basename(change.path) === posix.basename(path)) ??
      copies[0] ??
      sharesOf(edit).find(
        ([heir, share]) => free.has(heir) && isMostOf(share, edit.lost.phrases) && isMostOf(share, heir.gained.phrases),
      )?.[0];
    if (successor && free.delete(successor)) pairs.set(edit, successor);
  }
  return pairs;
}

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
  for (const [old, renamed] of pairRenames(edits)) {
    old.heirs.add(renamed.change);
    renamed.needs.add(old.change);
    // What a file keeps under its new name has gone nowhere else and come from nowhere else. Its links move with it.
    const [lost, gained] = [beyond(old.lost, renamed.gained), beyond(renamed.gained, old.lost)];
    old.lost = { ...lost, names: old.lost.names };
    renamed.gained = { ...gained, names: renamed.gained.names };
    old.cuts = isCut(lost, gained);
  }
  const sharesOf = sharer(edits);
  const withWord = finder(edits, ({ gained }) => gained.words.keys());
  const unlinking = finder(edits, ({ lost }) => lost.names.keys(), Infinity);
  const creating = finder(edits, ({ change }) => (change.before ? [] : namesOf(change)));

  for (const edit of edits) {
    const { change, lost, gained, heirs, needs } = edit;
    const shares = sharesOf(edit);
    // One phrase in common is chance, unless it is all there is.
    for (const [heir, share] of shares) {
      const isMost = isMostOf(share, lost.phrases) || isMostOf(share, heir.gained.phrases);
      if (isMost || share >= PHRASE_WORDS) heirs.add(heir.change);
      if (isMost) heir.needs.add(change);
    }
    const moved = shares.reduce((sum, [, share]) => sum + share, 0);
    edit.cuts &&= !isMostOf(moved, lost.phrases);
    const title = change.after ? [] : wordsIn(nameOf(posix.basename(change.path)));
    for (const word of edit.cuts ? [...lost.words.keys(), ...title].filter(isTelling) : [])
      for (const heir of withWord(word, edit)) heirs.add(heir.change);

    const linked = [
      ...(change.after ? [] : namesOf(change).flatMap((name) => unlinking(name, edit))),
      ...[...gained.names.keys()].flatMap((name) => creating(name, edit)),
    ];
    for (const needed of [...heirs, ...linked.map((other) => other.change)]) needs.add(needed);
  }
  return new Map(edits.map(({ change, heirs, needs, cuts, adds }) => [change, { heirs, needs, cuts, adds }]));
}

/** The removed files among these changes that were renamed, each with the new file that it became. */
export async function renamesAmong(
  repository: Repository,
  changes: readonly TreeChange[],
): Promise<Map<TreeChange, TreeChange>> {
  const ends = changes.filter(({ before, after }) => !before !== !after);
  if (ends.every(({ before }) => before) || ends.every(({ after }) => after)) return new Map();
  const pairs = pairRenames(await readEdits(repository, ends));
  return new Map([...pairs].map(([old, renamed]) => [old.change, renamed.change]));
}
