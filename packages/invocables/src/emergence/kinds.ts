import type { Cues, Signature } from "./cues.ts";

/** A set of notes with similar text, found without regard to their links. Notes are given by their index. */
export interface Kind extends Signature {
  members: number[];
}

export const LEAST_MEMBERS = 4;
/** A cue that more than this share of notes have marks no role. */
const LARGEST_SHARE = 0.7;
const MOST_SEEDS = 1500;
const MOST_CUES = 8;
/** A cue goes with another when the two sets of notes overlap this much, by Dice's measure. */
const GOES_WITH = 0.5;

/** Each cue that recurs gives up to two kinds: the notes that have it, and those that have a share of its companions. */
export function kindsAmong(notes: Cues[]): Kind[] {
  const holders = new Map<string, number[]>();
  const spellings = new Map<string, string>();
  for (const [at, cues] of notes.entries()) {
    for (const [key, cue] of cues) {
      if (!holders.has(key)) holders.set(key, []);
      holders.get(key)?.push(at);
      if (!spellings.has(key)) spellings.set(key, cue);
    }
  }
  const holdersOf = (key: string): number[] => holders.get(key) ?? [];
  const isFit = ({ length }: number[]): boolean => length >= LEAST_MEMBERS && length <= LARGEST_SHARE * notes.length;
  const seeds = [...holders.keys()]
    .filter((key) => isFit(holdersOf(key)))
    .sort((a, b) => holdersOf(b).length - holdersOf(a).length)
    .slice(0, MOST_SEEDS);

  const kinds = new Map<string, Kind>();
  const add = (keys: string[], least: number): void => {
    const members = [...tally(keys.map(holdersOf))]
      .flatMap(([at, count]) => (count >= least ? at : []))
      .sort((a, b) => a - b);
    const cues = keys.map((key) => spellings.get(key) ?? key);
    // Of two ways to tell the same notes, the one with more cues will know a new note better.
    if (isFit(members) && cues.length > (kinds.get(members.join())?.cues.length ?? 0))
      kinds.set(members.join(), { cues, least, members });
  };
  for (const seed of seeds) {
    const own = holdersOf(seed);
    const companions = [...tally(own.map((at) => notes[at]?.keys() ?? []))]
      .map(([key, both]) => ({ key, both, overlap: (2 * both) / (own.length + holdersOf(key).length) }))
      .filter(({ both, overlap }) => both >= 3 && overlap >= GOES_WITH)
      .sort((a, b) => b.overlap - a.overlap)
      .slice(0, MOST_CUES)
      .map(({ key }) => key);
    add([seed], 1);
    for (const share of [0.5, 0.25]) add(companions, Math.ceil(share * companions.length));
  }
  return [...kinds.values()];
}

export function tally<Item>(lists: Iterable<Item>[]): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const list of lists) for (const item of list) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
