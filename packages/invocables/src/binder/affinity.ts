import { dot } from "@fieldwork/client";
import { cosine, isLatin, Meanings, overlap, type TermIndex, termsOf } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import { memoised, memoisedPair } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { noteIndex, titleOf } from "../notes/note-index.ts";
import { centreOf, contentOf, mentions, openingOf, type Profile, stretchesOf } from "./profile.ts";

export interface Affinity {
  a: Note;
  b: Note;
  /** The cosine of their words. */
  wording: number;
  /** The highest cosine between the gist of one and any stretch of the other, when a model could read both. */
  meaning: number | undefined;
  /** How many distinct terms they share. */
  shared: number;
  /** The sum of all signs that they belong together, which is about 2 for two copies. */
  evidence: number;
  score: number;
}

const NEIGHBOURS = 16;
/** A large field has only the start of each note embedded. */
const STRETCHES = { dense: 24, sparse: 3 };
/** The rarity of a title that no other note would use by chance. */
const UNIQUE = 7;

const isLegible = memoised((note: Note): boolean => isLatin(stretchesOf(note).slice(0, STRETCHES.sparse).join("")));

function takesUp(x: Profile, y: Profile): number {
  return x.stretches.reduce((most, stretch) => Math.max(most, dot(stretch, y.gist)), -1);
}

function affinityOf(a: Profile, b: Profile): Affinity {
  const { cosine: wording, shared } = overlap(a.words, b.words);
  const meaning = a.gist && b.gist ? Math.max(takesUp(a, b), takesUp(b, a)) : undefined;
  const names = (x: Profile, y: Profile): number => Math.log1p(mentions(x, y)) * y.titleRarity;
  const worded =
    0.6 * Math.sqrt(wording) + 0.4 * Math.sqrt(Math.max(cosine(a.opening, b.words), cosine(b.opening, a.words)));
  const evidence = worded + (meaning ?? worded) + 0.2 * Math.max(names(a, b), names(b, a));
  return { a: a.note, b: b.note, wording, meaning, shared, evidence, score: Math.tanh(evidence / 1.8) };
}

const denseAffinityOf = memoisedPair(affinityOf);

/** Scores each note against its nearest neighbours, by words, by meaning and by whether one names the other. */
export class Affinities {
  readonly index: TermIndex<Note> = noteIndex(NEIGHBOURS);
  readonly #meanings = new Meanings<Note>(NEIGHBOURS, (note) => note);
  readonly #linked = this.index.remembering<Affinity>();
  readonly #profiles = new WeakMap<Note, Profile>();

  async among(notes: Note[], models: ModelClient): Promise<Affinity[]> {
    this.index.update(notes);
    const isDense = notes.length <= Meanings.MOST;
    const most = isDense ? STRETCHES.dense : STRETCHES.sparse;
    const texts = notes.map((note) => (isLegible(note) ? stretchesOf(note).slice(0, most) : []));
    const vectors = (await models.embed(texts.flat())) ?? [];
    let used = 0;
    const profiles = notes.map((note, at) => {
      const from = used;
      used += texts[at]?.length ?? 0;
      return this.#profileOf(note, vectors.slice(from, used));
    });
    if (isDense) return this.#denselyAmong(notes, profiles);
    const pairs: Affinity[] = [];
    this.index.eachLink((a, b, _, link) =>
      pairs.push(this.#linked(link, () => affinityOf(profiles[a] as Profile, profiles[b] as Profile))),
    );
    return pairs;
  }

  #denselyAmong(notes: Note[], all: Profile[]): Affinity[] {
    const profiles = new Map(all.map((profile) => [profile.note, profile]));
    const pairs = new Set<Affinity>();
    const add = (a: Note, b: Note): void => {
      const [x, y] = [profiles.get(a), profiles.get(b)];
      if (x && y) pairs.add(a.id < b.id ? denseAffinityOf(x, y) : denseAffinityOf(y, x));
    };
    this.index.eachPair(add);
    this.#meanings.update(notes, (note) => centreOf(profiles.get(note)?.stretches ?? [])).eachPair(add);
    return [...pairs];
  }

  #profileOf(note: Note, stretches: Float32Array[]): Profile {
    const [known, words] = [this.#profiles.get(note), this.index.vectorOf(note)];
    const isAsRead = known?.stretches.length === stretches.length;
    if (isAsRead && known.words === words) return known;
    const rarity = termsOf(titleOf(note)).reduce((sum, term) => sum + this.index.rarity(term), 0);
    const profile = {
      ...(isAsRead ? known : contentOf(note, stretches)),
      words,
      opening: this.index.vector(openingOf(note)),
      titleRarity: Math.min(1, rarity / UNIQUE),
    };
    this.#profiles.set(note, profile);
    return profile;
  }
}
