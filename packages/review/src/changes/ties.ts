import { posix } from "node:path";
import { memo } from "@fieldwork/core";
import { type Repository, readVersions, type TreeChange } from "@fieldwork/git";
import {
  type Counts,
  countText,
  nameOf,
  PHRASE_WORDS,
  subtract,
  type TextCounts,
  total,
  wordsIn,
} from "./text-counts.ts";

/** Text that more files than this gain is boilerplate, and no sign of a move. */
const MOST_HEIRS = 8;

/** How the change of one file depends on the changes of others. */
export interface ChangeTies {
  /** The changes that took in its text, or may have. */
  heirs: Set<TreeChange>;
  /** Those, and all others without which it would be half of a change. */
  needs: Set<TreeChange>;
  /** It takes out text that shows nowhere else. Any change that `adds` may have it in other words. */
  cuts: boolean;
  adds: boolean;
}

interface TextEdit extends ChangeTies {
  change: TreeChange;
  lost: TextCounts;
  gained: TextCounts;
}

/** Whether an edit removes far more than it adds. Mere rewording adds about as much as it removes. */
const isCut = (lost: TextCounts, gained: TextCounts): boolean =>
  total(lost.words) >= 2 * total(gained.words) + PHRASE_WORDS;

async function readEdits(repository: Repository, changes: readonly TreeChange[]): Promise<TextEdit[]> {
  const edits: TextEdit[] = [];
  for await (const [change, before, after] of readVersions(repository, changes, countText)) {
    const [lost, gained] = [subtract(before, after), subtract(after, before)];
    const cuts = !change.after || isCut(lost, gained);
    const adds = !change.before || gained.words.size > 0;
    edits.push({ change, lost, gained, cuts, adds, heirs: new Set(), needs: new Set() });
  }
  return edits;
}

/** Finds the edits of other files by their keys. */
function indexBy(edits: readonly TextEdit[], keysOf: (edit: TextEdit) => Iterable<string>, most = MOST_HEIRS) {
  const index = new Map<string, TextEdit[]>();
  for (const edit of edits) for (const key of keysOf(edit)) memo(index, key, () => []).push(edit);
  return (key: string, { change }: TextEdit): TextEdit[] => {
    const found = index.get(key) ?? [];
    return found.length > most ? [] : found.filter((other) => other.change.path !== change.path);
  };
}

/** Every name by which a link can mean this file. */
const namesOf = ({ path }: TreeChange): string[] =>
  nameOf(path)
    .split("/")
    .map((_, at, parts) => parts.slice(at).join("/"));

/** Words of up to three letters occur in any two texts, so they are no sign of a move. */
const isDistinctive = (word: string): boolean => !/^[a-z]{1,3}$/.test(word);

const isMostOf = (share: number, phrases: Counts): boolean => share > 0 && 2 * share >= total(phrases);

/** Makes a function that gives the edits which gained phrases that one lost, with how many, the most first. */
function phraseMatcher(edits: readonly TextEdit[]): (edit: TextEdit) => [TextEdit, number][] {
  const withPhrase = indexBy(edits, ({ gained }) => gained.phrases.keys());
  return (edit) => {
    const shares = new Map<TextEdit, number>();
    for (const [phrase, times] of edit.lost.phrases)
      for (const heir of withPhrase(phrase, edit))
        shares.set(heir, (shares.get(heir) ?? 0) + Math.min(times, heir.gained.phrases.get(phrase) ?? 0));
    return [...shares].sort(([, a], [, b]) => b - a);
  };
}

/** Each removed file with the new one that has its bytes, or else shares most of its text with it. */
function pairRenames(edits: readonly TextEdit[]): Map<TextEdit, TextEdit> {
  const born = edits.filter(({ change }) => !change.before);
  const withBlob = indexBy(born, ({ change }) => (change.after ? [change.after.id] : []), Infinity);
  const sharesOf = phraseMatcher(born);
  const free = new Set(born);
  const pairs = new Map<TextEdit, TextEdit>();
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
): Promise<Map<TreeChange, ChangeTies>> {
  const edits = await readEdits(repository, changes);
  for (const [old, renamed] of pairRenames(edits)) {
    old.heirs.add(renamed.change);
    renamed.needs.add(old.change);
    // Text that a renamed file keeps is neither lost nor gained. Its links still count on both sides.
    const [lost, gained] = [subtract(old.lost, renamed.gained), subtract(renamed.gained, old.lost)];
    old.lost = { ...lost, names: old.lost.names };
    renamed.gained = { ...gained, names: renamed.gained.names };
    old.cuts = isCut(lost, gained);
  }
  const sharesOf = phraseMatcher(edits);
  const withWord = indexBy(edits, ({ gained }) => gained.words.keys());
  const unlinking = indexBy(edits, ({ lost }) => lost.names.keys(), Infinity);
  const creating = indexBy(edits, ({ change }) => (change.before ? [] : namesOf(change)));

  for (const edit of edits) {
    const { change, lost, gained, heirs, needs } = edit;
    const shares = sharesOf(edit);
    // A few shared phrases may be chance, unless they are most of what one side lost or the other gained.
    for (const [heir, share] of shares) {
      const isMost = isMostOf(share, lost.phrases) || isMostOf(share, heir.gained.phrases);
      if (isMost || share >= PHRASE_WORDS) heirs.add(heir.change);
      if (isMost) heir.needs.add(change);
    }
    const moved = shares.reduce((sum, [, share]) => sum + share, 0);
    edit.cuts &&= !isMostOf(moved, lost.phrases);
    const title = change.after ? [] : wordsIn(nameOf(posix.basename(change.path)));
    for (const word of edit.cuts ? [...lost.words.keys(), ...title].filter(isDistinctive) : [])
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
