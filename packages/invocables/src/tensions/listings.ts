import { termsOf, wordsOf } from "@fieldwork/text";
import { isSame, quantitiesOf } from "@fieldwork/text/quantities";
import { memoised } from "../memo.ts";
import { isRevision, type Note } from "../notes/note.ts";
import { type Claim, claimsOf } from "./claims.ts";
import type { Conflict } from "./conflict.ts";
import { areSiblings } from "./signs.ts";

/** A table, or a list of "key: value" items. */
interface Listing {
  note: Note;
  /** What its note calls it: its heading, its opening line and its columns. */
  name: string;
  entries: Map<string, { claim: Claim; label: string; values: string[] }>;
}

/** A listing that more notes than this have is a form, which each fills in for a subject of its own. */
const MOST_COPIES = 3;
const ITEM = /^([^:=]{1,60}?)(?::| =| [-–—]) (.{1,80}?)\.?$/;
const LEAST_AGREEMENT = 1 / 3;

const keyOf = (text: string): string =>
  wordsOf(text)
    .map(({ term, lower }) => term ?? lower)
    .join(" ");

const listingsIn = memoised((note: Note): Listing[] => {
  const listings = new Map<string, Listing>();
  for (const claim of claimsOf(note)) {
    const { form, text, lead, headings, row } = claim.passage;
    const [label, ...values] = row?.cells ?? (form === "item" ? (ITEM.exec(text)?.slice(1) ?? []) : []);
    const caption = keyOf(lead || (headings.at(-1) ?? ""));
    if (!label || values.length === 0 || caption === "") continue;
    const name = [caption, ...(row?.header.map(keyOf) ?? [])].join("|");
    const listing = listings.get(name) ?? { note, name, entries: new Map() };
    listings.set(name, listing);
    listing.entries.set(keyOf(label), { claim, label, values });
  }
  return [...listings.values()];
});

function sayTheSame(a: string, b: string): boolean {
  const [inA, inB] = [quantitiesOf(a), quantitiesOf(b)];
  if (inA.length > 0 && inA.length === inB.length) return inA.every((x) => inB.some((y) => isSame(x, y)));
  // A blank says nothing, and a description may be reworded freely. Only a short value is a value.
  const [x, y] = [keyOf(a), keyOf(b)];
  return ` ${x} `.includes(` ${y} `) || ` ${y} `.includes(` ${x} `) || !x || !y || termsOf(`${a} ${b}`).length > 6;
}

function differences(a: Listing, b: Listing): Conflict[] {
  const shared = [...a.entries].flatMap(([key, x]) => {
    const y = b.entries.get(key);
    return y ? [{ x, y, at: x.values.findIndex((value, i) => !sayTheSame(value, y.values[i] ?? "")) }] : [];
  });
  const differing = shared.filter(({ at }) => at >= 0);
  // Entries that agree show two copies of one listing. Without them, only one title does.
  const isCopy = shared.length - differing.length >= LEAST_AGREEMENT * shared.length;
  const [titleA, titleB] = [a, b].map(({ note }) => termsOf(note.title).join(" "));
  if (isRevision(a.note, b.note) || !(isCopy || (titleA && titleA === titleB))) return [];
  return differing
    .filter(({ x, y }) => !areSiblings(x.claim, y.claim))
    .map(({ x, y, at }) => ({
      sides: [x.claim, y.claim],
      why: `They list different values for ${x.label}, ${x.values[at]} against ${y.values[at]}`,
      score: 0.8,
    }));
}

/** The entries that differ between two tables or lists of the same name. */
export function listingConflicts(notes: Note[]): Conflict[] {
  const copies = new Map<string, Listing[]>();
  for (const listing of notes.flatMap(listingsIn)) {
    const others = copies.get(listing.name) ?? [];
    others.push(listing);
    copies.set(listing.name, others);
  }
  return [...copies.values()]
    .filter((listings) => listings.length <= MOST_COPIES)
    .flatMap((listings) => listings.flatMap((a, at) => listings.slice(at + 1).flatMap((b) => differences(a, b))));
}
