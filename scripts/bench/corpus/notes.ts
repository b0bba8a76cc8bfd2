import { posix } from "node:path";
import { below, letters, phrase, prose, seeded, zipf } from "./prose.ts";

/** `history` is `nested` with thousands of commits, hundreds of runs and their ledger. */
export const LAYOUTS = ["flat", "nested", "history"] as const;
export type Layout = (typeof LAYOUTS)[number];

/** What each query returns, at every size. */
export const HITS = 100;
export const AREAS = 10;
const PER_FOLDER = 50;
const TOP_FOLDERS = 7;
/** A prime that spreads the notes of one marker over all groups and folders. */
const STRIDE = 7919;

export interface Note {
  /** `n` and its number, which is how every tool's answer names it. */
  name: string;
  id: string;
  path: string;
  area: string;
  kind: string;
  title: string;
  text: string;
}

export interface Search {
  word: string;
  expected: string[];
}

const markerWord = (marker: number): string => letters(seeded(2e9 + marker), "bcdfghjkmpqvwxz", 12);

/**
 * The notes of one workspace, made on demand. Each is in one of ten areas, which grow with the workspace, and in one
 * kind of 1,000 notes. It shares a marker word with 99 others. A number past `size` gives a note to write, whose
 * marker no search asks for.
 */
export class Corpus {
  readonly size: number;
  readonly layout: Layout;
  readonly kinds: number;
  /** How many different searches there are. */
  readonly queries: number;

  constructor(size: number, layout: Layout) {
    this.size = size;
    this.layout = layout;
    this.kinds = Math.ceil(size / (AREAS * HITS));
    this.queries = Math.ceil(size / HITS);
  }

  idOf(n: number): string {
    if (this.layout === "flat") return `notes/n${n}`;
    const topic = Math.floor(n / TOP_FOLDERS) % Math.ceil(this.size / (TOP_FOLDERS * PER_FOLDER));
    return `notes/team${n % TOP_FOLDERS}/topic${topic}/n${n}`;
  }

  pathOf(n: number): string {
    return `fields/${this.idOf(n)}.md`;
  }

  note(n: number): Note {
    const random = seeded(n);
    const [title, path] = [phrase(random, 3 + below(random, 4)), this.pathOf(n)];
    const parts = [`# ${title}`, prose(random), `Filed under ${markerWord(this.#markerOf(n))}.`];
    // A third of the notes link to others, and a few notes draw most of the links.
    if (random() < 1 / 3) {
      const other = (): number => (zipf(random, this.size) * STRIDE) % this.size;
      const relative = posix.relative(posix.dirname(path), this.pathOf(other()));
      parts.push(`See [[n${other()}]] and [${phrase(random, 2)}](${relative}).`);
    }
    return { name: `n${n}`, id: this.idOf(n), path, ...this.#groupsOf(n), title, text: parts.join("\n\n") };
  }

  *notes(): Generator<Note> {
    for (let n = 0; n < this.size; n++) yield this.note(n);
  }

  /** The first `queries` rounds all differ, and share no note. */
  search(round: number): Search {
    const marker = round % this.queries;
    return { word: markerWord(marker), expected: this.#named((n) => this.#markerOf(n) === marker) };
  }

  #groupsOf(n: number): { area: string; kind: string } {
    return { area: `area${n % AREAS}`, kind: `kind${Math.floor(n / AREAS) % this.kinds}` };
  }

  #markerOf(n: number): number {
    return Math.floor((n < this.size ? (n * STRIDE) % this.size : n + HITS) / HITS);
  }

  #named(isWanted: (n: number) => boolean): string[] {
    const names: string[] = [];
    for (let n = 0; n < this.size; n++) if (isWanted(n)) names.push(`n${n}`);
    return names;
  }
}

const scopesOf = ({ area, kind }: { area: string; kind: string }): string[] => [`groups/${area}`, `groups/${kind}`];

export const fileOf = (note: Note): string => `---\ninstance: [${scopesOf(note).join(", ")}]\n---\n${note.text}\n`;
