import { createHash } from "node:crypto";
import type { Adviser } from "../../field/adviser.ts";
import type { ModelClient } from "../../field/models.ts";
import type { Note, NotePassage } from "../../notes/note.ts";
import type { Conflict, Side } from "../conflict.ts";
import { clustersOf } from "./clusters.ts";
import { type CodeFinder, type Excerpt, excerptsOf } from "./excerpts.ts";
import { link, linksOf } from "./links.ts";
import { conflictsIn, consultationOn, evened, QUESTION, type Quoted, type QuotedConflict } from "./request.ts";

/** Keeps one text between readings. Losing it costs a whole reading. */
export interface Memory {
  load(key: string): Promise<string | undefined>;
  save(key: string, text: string): Promise<void>;
}

export interface Readers {
  models: ModelClient;
  adviser: Adviser;
  memory?: Memory;
  findCode?: CodeFinder;
  /** Told what the reading will cost, before anything is asked. */
  announce(cost: string): Promise<void> | void;
  /** Whether a cluster that starts in this note is for this part of a split run to read. */
  isOwn?(note: Note): boolean;
}

export interface ClusterReading {
  conflicts: Conflict[];
  /** How many clusters the model gave no answer on. */
  unanswered: number;
  /** Whether the model has had its chance to find a conflict between these. */
  hasRead(a: NotePassage, b: NotePassage): boolean;
}

interface Remembered {
  read: string[];
  conflicts: QuotedConflict[];
}

const KEY = createHash("sha256").update(QUESTION).digest("base64url");
const CHARS_A_TOKEN = 4;
/** A new excerpt is read beside several old ones, so a fifth of the text being new costs as much as all of it. */
const BESIDE = 5;
const SCORE = 0.9;
/** Outweighs any other link, so that an edited side is read against its opposite again. */
const OLD_CONFLICT = 1000;

const lengthOf = (texts: { text: string }[]): number => texts.reduce((sum, { text }) => sum + text.length, 0);

/** Twice the notes' text. Where that is mostly code blocks, which are not shown, three readings of the prose are enough. */
function budgetFor(notes: Note[], excerpts: Excerpt[], fresh: Excerpt[]): number {
  return (
    Math.min(2 * lengthOf(notes), 3 * lengthOf(excerpts)) * Math.min(1, (BESIDE * lengthOf(fresh)) / lengthOf(excerpts))
  );
}

/** The sentence of the excerpt that has the most of the quoted words. */
function sideOf({ note, passages, code }: Excerpt, { words, mended, isBorneOut, code: at }: Quoted): Side | undefined {
  const start = evened(passages.map(({ text }) => text).join(" ")).indexOf(words);
  let end = 0;
  const [passage] = passages
    .map((passage) => {
      const from = end;
      end += evened(passage.text).length + 1;
      return { passage, shared: Math.min(end, start + words.length) - Math.max(from, start) };
    })
    .sort((a, b) => b.shared - a.shared)
    .map((each) => each.passage);
  return passage && { note, passage, words, mended, isBorneOut, code: at === undefined ? undefined : code[at] };
}

/**
 * Has a completion model read the notes in clusters that each speak of few subjects. What it has read before is shown
 * again only beside what is new, and the conflicts that it found there stand.
 */
export async function readInClusters(notes: Note[], readers: Readers): Promise<ClusterReading> {
  const { models, adviser, memory, findCode, announce, isOwn } = readers;
  const excerpts = notes.flatMap((note) => excerptsOf(note, findCode));
  const byHash = new Map(excerpts.map((excerpt) => [excerpt.hash, excerpt]));
  const before: Remembered = JSON.parse((await memory?.load(KEY)) ?? '{"read":[],"conflicts":[]}');
  const read = new Set(before.read);
  const fresh = new Set(excerpts.filter(({ hash }) => !read.has(hash)));
  const standing = before.conflicts.filter(({ sides }) => sides.every(({ hash }) => byHash.has(hash)));

  let clusters: Excerpt[][] = [];
  if (fresh.size > 0) {
    const links = await linksOf(excerpts, fresh, models);
    for (const { sides } of before.conflicts.filter((conflict) => !standing.includes(conflict))) {
      const [a, b] = sides.map(
        ({ hash, words }) => byHash.get(hash) ?? [...fresh].find(({ text }) => evened(text).includes(words)),
      );
      if (a && b && a !== b) link(links, a, b, OLD_CONFLICT);
    }
    clusters = clustersOf(fresh, links, budgetFor(notes, excerpts, [...fresh]));
  }
  clusters = clusters.filter(([first]) => first && (isOwn?.(first.note) ?? true));
  const consultations = clusters.map(consultationOn);
  if (clusters.length > 0) {
    const tokens = Number((JSON.stringify(consultations).length / CHARS_A_TOKEN).toPrecision(2));
    const size = `${clusters.length} ${clusters.length === 1 ? "cluster" : "clusters"}`;
    await announce(`This reading takes ${size} of passages, about ${tokens.toLocaleString("en")} tokens.`);
  }
  const advice = await adviser(consultations);
  const quoted = [...standing, ...clusters.flatMap((cluster, at) => conflictsIn(advice[at]?.reply, cluster))];
  const conflicts = new Map<string, [Conflict, QuotedConflict]>();
  for (const each of quoted) {
    const [a, b] = each.sides.map((side) => sideOf(byHash.get(side.hash) as Excerpt, side));
    if (!a || !b || (a.passage === b.passage && !a.code && !b.code)) continue;
    const name = [a, b]
      .map(({ note, passage, code }) => code?.quote ?? `${note.id}\n${passage.quote}`)
      .sort()
      .join("\0");
    if (!conflicts.has(name) || a.isBorneOut || b.isBorneOut)
      conflicts.set(name, [{ sides: [a, b], why: each.why, score: SCORE }, each]);
  }

  // Until all are answered the same clusters are made again, and their answers come from the cache.
  const unanswered = advice.filter((each) => !each).length;
  if (unanswered === 0 && (fresh.size > 0 || read.size !== byHash.size))
    await memory?.save(
      KEY,
      JSON.stringify({ read: [...byHash.keys()], conflicts: [...conflicts.values()].map(([, each]) => each) }),
    );
  const answered = [excerpts.filter((each) => !fresh.has(each)), ...clusters.filter((_, at) => advice[at])].map(
    (cluster) => new Set(cluster.flatMap(({ passages }) => passages)),
  );
  return {
    conflicts: [...conflicts.values()].map(([conflict]) => conflict),
    unanswered,
    hasRead: (a, b) => answered.some((passages) => passages.has(a) && passages.has(b)),
  };
}
