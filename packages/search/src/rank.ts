import { compareText, type Entry, type Field, groupBy, memo, type View } from "@fieldwork/core";
import { isSecondary } from "@fieldwork/drift/documents/passed-over";
import { countsIn, holdersOf, search } from "@fieldwork/store/index/search";
import { documentTerms, textTerms } from "@fieldwork/store/index/search-terms";
import { bm25 } from "@fieldwork/text";
import { type SearchPassage, searchPassages } from "./passages.ts";
import { folded, type Query } from "./query.ts";

/** How many notes each of words, meaning and an exact phrase puts forward, at least, to be read passage by passage. */
const SHORTLIST = 30;
/**
 * The weights beside the cosine of a note's best passage. Words count by the share of the question that they cover, so
 * they decide where a page uses the asker's words, and meaning decides where it does not.
 */
const WEIGHT = { words: 0.3, wholeNote: 0.5 };
/** Changelogs, posts and old copies have a line on nearly everything, and the present answer to little. */
const SECONDARY_WEIGHT = 0.8;
const TERMS_IN_A_PASSAGE = 50;
/** A note with none of the words is found only if a passage is at least this near in meaning. */
const LEAST_COSINE = 0.25;
/** A note is left out below this share of the best one's score. */
const LEAST_SHARE = 0.25;

/** The cosines between a question and one note. */
export interface Nearness {
  passages: ArrayLike<number>;
  whole: number;
}

/** How near the notes are to one question. */
export interface Meanings {
  /** The paths of all the notes that have vectors, the nearest first. */
  nearest: readonly string[];
  /** Undefined if the note has no vectors, or has changed since they were made. */
  of(entry: Entry): Nearness | undefined;
}

export interface Hit {
  id: string;
  /** Undefined for a chunk with no text. It is worked out when asked for, since the canvas wants only the order. */
  passage(): SearchPassage | undefined;
  /** Its score by meaning, if that counted. */
  meaning?: number;
}

export function entryOf(field: Field, id: string): Entry | undefined {
  const record = field.file(id);
  return record && { record, body: field.records.body(record.path) };
}

interface Tally {
  length: number;
  counts: Map<string, number>;
}

const tallies = new WeakMap<object, Tally>();

function tallyOf(owner: object, termsOf: () => string[]): Tally {
  return memo(tallies, owner, () => {
    const [terms, counts] = [termsOf(), new Map<string, number>()];
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    return { length: terms.length, counts };
  });
}

/** Scores notes and their passages against one query. */
class Scorer {
  readonly #weights: number[];
  readonly #averageLength: number;
  readonly #exact: RegExp[];

  constructor(
    field: Field,
    private readonly query: Query,
  ) {
    const { documents, holders, averageLength } = countsIn(field.records, query.terms);
    const rarities = holders.map((count) => Math.log(1 + (Math.max(documents - count, 0) + 0.5) / (count + 0.5)));
    const total = rarities.reduce((sum, rarity) => sum + rarity, 0);
    this.#weights = rarities.map((rarity) => (WEIGHT.words * rarity) / total);
    this.#averageLength = averageLength || 1;
    this.#exact = query.exact.map(
      (phrase) =>
        new RegExp(
          `(?<![a-z\\d_])${phrase.replace(/[^\p{L}\p{N}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`)}(?![a-z\\d_]|-\\w)`,
          "u",
        ),
    );
  }

  #words({ length, counts }: Tally, averageLength: number): number {
    return bm25(
      this.#weights,
      this.query.terms.map((term) => counts.get(term) ?? 0),
      length / averageLength,
    );
  }

  #exactIn(text: string): number {
    const reading = this.#exact.length > 0 ? folded(text) : "";
    return this.#exact.filter((phrase) => phrase.test(reading)).length;
  }

  /** The passage with the most exact matches, and of those the one with the best score. */
  bestPassage(entry: Entry, nearness?: Nearness): { passage?: SearchPassage; words: number; cosine: number } {
    let best: ReturnType<Scorer["bestPassage"]> & { rank: number } = { words: 0, cosine: 0, rank: -Infinity };
    for (const [at, passage] of searchPassages(entry).entries()) {
      const { length, counts } = tallyOf(passage, () => textTerms(passage.reading));
      // A few words under a heading are no better an answer than a whole paragraph there.
      const words = this.#words({ counts, length: Math.max(length, TERMS_IN_A_PASSAGE) }, TERMS_IN_A_PASSAGE);
      const cosine = nearness?.passages[at] ?? 0;
      const rank = 10 * this.#exactIn(passage.text) + words + cosine;
      if (rank > best.rank) best = { passage, words, cosine, rank };
    }
    return best;
  }

  note(id: string, entry: Entry, nearness: Nearness | undefined): Scored {
    const { passage, words, cosine } = this.bestPassage(entry, nearness);
    const { text = "", ...data } = entry.body;
    const names = [id, entry.record.path, entry.record.chunk?.name, data.title];
    const isNamed = names.some((name) => typeof name === "string" && folded(name) === folded(this.query.text));
    return {
      id,
      passage: () => passage,
      exact: Number(isNamed) + this.#exactIn(`${entry.record.path} ${JSON.stringify(data)} ${text}`),
      words:
        words +
        this.#words(
          tallyOf(entry.body, () => documentTerms(entry)),
          this.#averageLength,
        ),
      cosine,
      weight: isSecondary(entry.record.path) ? SECONDARY_WEIGHT : 1,
      meaning: nearness && nearnessScore(cosine, nearness.whole),
    };
  }
}

interface Scored extends Hit {
  exact: number;
  words: number;
  cosine: number;
  weight: number;
}

function entriesOf(field: Field, ids: readonly string[]): [string, Entry][] {
  field.records.prefetch(
    [],
    ids.map((id) => field.file(id)?.path ?? ""),
  );
  return ids.flatMap((id): [string, Entry][] => {
    const entry = entryOf(field, id);
    return entry ? [[id, entry]] : [];
  });
}

/** The notes that hold all of a word, name or phrase. One of that very name comes first, and then exact matches. */
export function lookUp(view: View, query: Query, limit: number): Hit[] {
  const { field } = view;
  const scorer = new Scorer(field, query);
  const named = field.resolve(query.text).filter((id) => view.readable(id) && field.body(id).text);
  const ids = [
    ...new Set([...named, ...search(view, query.text, query.exact.length > 0 ? limit + 4 * SHORTLIST : limit)]),
  ];
  const exact = (id: string, entry: Entry): number =>
    Number(named.includes(id)) + (query.exact.length > 0 ? scorer.note(id, entry, undefined).exact : 0);
  return entriesOf(field, ids)
    .map(([id, entry]) => ({ id, exact: exact(id, entry), passage: () => scorer.bestPassage(entry).passage }))
    .sort((a, b) => b.exact - a.exact)
    .slice(0, limit);
}

/** The notes that a question's words put forward. */
export const shortlistOf = (view: View, query: Query, limit: number): string[] => [
  ...holdersOf(view, query.terms, Math.max(limit, SHORTLIST), "any"),
  ...query.exact.flatMap((phrase) => search(view, phrase, 2 * SHORTLIST)),
];

// There is no reranker. On the tuning questions, ms-marco-MiniLM-L6-v2 over the best ten added at most 0.02 to the
// share in the first three. all-mpnet-base-v2 added 0.04 to 0.09 on docs, lost up to 0.07 on conversations, and is a
// download of over 400 MB. Other passage lengths, a penalty on long pages and centred vectors gave no steady gain.
/** The notes that answer a question, the best first. */
export function rank(
  view: View,
  query: Query,
  limit: number,
  shortlist: readonly string[],
  meanings?: Meanings,
): Hit[] {
  const { field, readable } = view;
  const most = Math.max(limit, SHORTLIST);
  const near: string[] = [];
  for (const path of meanings?.nearest ?? []) {
    const id = field.records.get(path)?.chunk?.id;
    if (id !== undefined && readable(id) && near.push(id) === most) break;
  }
  const ids = [...shortlist, ...near];
  const scorer = new Scorer(field, query);
  const notes = entriesOf(field, [...new Set(ids)])
    .map(([id, entry]) => scorer.note(id, entry, meanings?.of(entry)))
    .filter(({ words, cosine }) => words > 0 || cosine >= LEAST_COSINE);
  const top = (key: "words" | "meaning"): number => Math.max(0, ...notes.map((note) => note[key] ?? 0));
  // A note that has no vectors yet is taken to stand as well by its meaning as it does by its words.
  const meaningPerWords = top("meaning") / (top("words") || 1);
  const score = ({ words, weight, meaning = words * meaningPerWords }: Scored): number => weight * (words + meaning);
  const least = LEAST_SHARE * Math.max(...notes.map(score));
  const ranked = notes
    .filter((note) => note.exact > 0 || score(note) >= least)
    .sort((a, b) => b.exact - a.exact || score(b) - score(a) || compareText(a.id, b.id));
  // A copy of a page would only push another answer down.
  const firsts = new Set(
    [...groupBy(ranked, (note) => note.passage()?.reading ?? note.id).values()].map(([first]) => first),
  );
  return ranked.sort((a, b) => b.exact - a.exact || Number(firsts.has(b)) - Number(firsts.has(a))).slice(0, limit);
}

export const nearnessScore = (best: number, whole: number): number => best + WEIGHT.wholeNote * whole;
