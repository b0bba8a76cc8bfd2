import { createHash } from "node:crypto";
import type { Adviser, Consultation } from "../../field/adviser.ts";
import type { ModelClient } from "../../field/models.ts";
import type { Note, NotePassage } from "../../notes/note.ts";
import { type Conflict, type Side, SURE } from "../conflict.ts";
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
  /** The reading is repeated until all is answered, so its cost is told once, and no local model need stand in. */
  isRepeated?: boolean;
  /** Told what the reading will cost before anything is asked, and afterwards what was left out. */
  announce(notice: string): Promise<void> | void;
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

/** By the excerpts' hashes. */
interface Remembered {
  /** The excerpts that clusters have been made for. */
  planned: string[];
  /** The clusters that await an answer. They are kept, so that an edit in the meantime does not void the others' answers. */
  pending: string[][];
  conflicts: QuotedConflict[];
}

/** The number goes up when `Remembered` changes. */
const KEY = createHash("sha256").update(`2 ${QUESTION}`).digest("base64url");
const NOTHING: Remembered = { planned: [], pending: [], conflicts: [] };
const CHARS_A_TOKEN = 4;
/** A new excerpt is read beside several old ones, so a fifth of the text being new costs as much as all of it. */
const BESIDE = 5;
/** Outweighs any other link, so that an edited side is read against its opposite again. */
const OLD_CONFLICT = 1000;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const lengthOf = (texts: { text: string }[]): number => texts.reduce((sum, { text }) => sum + text.length, 0);

/** Twice the notes' text. Where that is mostly code blocks, which are not shown, three readings of the prose are enough. */
function budgetFor(notes: Note[], excerpts: Excerpt[], fresh: Excerpt[]): number {
  return (
    Math.min(2 * lengthOf(notes), 3 * lengthOf(excerpts)) * Math.min(1, (BESIDE * lengthOf(fresh)) / lengthOf(excerpts))
  );
}

/** The sentence of the excerpt that holds the first of the quoted words to be mended, or else their middle. */
function sideOf({ note, passages, code }: Excerpt, { words, mended, isBorneOut, code: at }: Quoted): Side | undefined {
  const changed = mended ? words.split("").findIndex((letter, place) => letter !== mended[place]) : -1;
  const start = evened(passages.map(({ text }) => text).join(" ")).indexOf(words);
  let left = start + (changed < 0 ? words.length / 2 : changed);
  const passage = passages.find(({ text }) => {
    left -= evened(text).length + 1;
    return start < 0 || left < 0;
  });
  return passage && { note, passage, words, mended, isBorneOut, code: at === undefined ? undefined : code[at] };
}

/** Clusters for the excerpts that have had none. `lapsed` are the conflicts of which a side's excerpt has changed. */
async function plan(
  notes: Note[],
  excerpts: Excerpt[],
  fresh: Excerpt[],
  lapsed: QuotedConflict[],
  models: ModelClient,
): Promise<Excerpt[][]> {
  if (fresh.length === 0) return [];
  const links = await linksOf(excerpts, new Set(fresh), models);
  for (const { sides } of lapsed) {
    const [a, b] = sides.map(
      ({ hash, words }) =>
        excerpts.find((each) => each.hash === hash) ?? fresh.find(({ text }) => evened(text).includes(words)),
    );
    if (a && b && a !== b) link(links, a, b, OLD_CONFLICT);
  }
  return clustersOf(new Set(fresh), links, budgetFor(notes, excerpts, fresh));
}

function costOf(consultations: Consultation[]): string {
  const tokens = Number((JSON.stringify(consultations).length / CHARS_A_TOKEN).toPrecision(2));
  return `This reading takes ${counted(consultations.length, "cluster")} of passages, about ${tokens.toLocaleString("en")} tokens.`;
}

/** Each pair of sentences once, with a report that says which is right if there is one. */
function distinct(quoted: QuotedConflict[], byHash: Map<string, Excerpt>): Map<Conflict, QuotedConflict> {
  const named = new Map<string, [Conflict, QuotedConflict]>();
  for (const each of quoted) {
    const [a, b] = each.sides.map((side) => sideOf(byHash.get(side.hash) as Excerpt, side));
    if (!a || !b || (a.passage === b.passage && !a.code && !b.code)) continue;
    const name = [a, b]
      .map(({ note, passage, code }) => code?.quote ?? `${note.id}\n${passage.quote}`)
      .sort()
      .join("\0");
    if (!named.has(name) || a.isBorneOut || b.isBorneOut)
      named.set(name, [{ sides: [a, b], why: each.why, score: SURE }, each]);
  }
  return new Map(named.values());
}

/**
 * Has a completion model read the notes in clusters that each speak of few subjects. What it has read before is shown
 * again only beside what is new, and the conflicts that it found there stand.
 */
export async function readInClusters(notes: Note[], readers: Readers): Promise<ClusterReading> {
  const { models, adviser, memory, findCode, announce, isOwn } = readers;
  const excerpts = notes.flatMap((note) => excerptsOf(note, findCode));
  const byHash = new Map(excerpts.map((excerpt) => [excerpt.hash, excerpt]));
  const stored = await memory?.load(KEY);
  const before: Remembered = stored ? JSON.parse(stored) : NOTHING;
  const planned = new Set(before.planned);
  const fresh = excerpts.filter(({ hash }) => !planned.has(hash));
  const stands = ({ sides }: QuotedConflict): boolean => sides.every(({ hash }) => byHash.has(hash));
  const clusters = [
    ...before.pending.map((hashes) => hashes.flatMap((hash) => byHash.get(hash) ?? [])),
    ...(await plan(
      notes,
      excerpts,
      fresh,
      before.conflicts.filter((each) => !stands(each)),
      models,
    )),
  ].filter(([first]) => first && (isOwn?.(first.note) ?? true));

  const consultations = clusters.map(consultationOn);
  if (clusters.length > 0 && (fresh.length > 0 || !readers.isRepeated)) await announce(costOf(consultations));
  const advice = await adviser(consultations);
  const reported = clusters.flatMap((cluster, at) => conflictsIn(advice[at]?.reply, cluster));
  const dropped = reported.filter((each) => !each).length;
  if (dropped > 0)
    await announce(
      `Left out ${counted(dropped, "conflict")} for which the model did not quote both sides word for word.`,
    );
  const conflicts = distinct([...before.conflicts.filter(stands), ...reported.flatMap((each) => each ?? [])], byHash);

  const [answered, pending] = [clusters.filter((_, at) => advice[at]), clusters.filter((_, at) => !advice[at])];
  const after = JSON.stringify({
    planned: [...byHash.keys()],
    pending: pending.map((cluster) => cluster.map(({ hash }) => hash)),
    conflicts: [...conflicts.values()],
  } satisfies Remembered);
  if (after !== stored) await memory?.save(KEY, after);
  const passagesIn = (cluster: Excerpt[]): Set<NotePassage> => new Set(cluster.flatMap(({ passages }) => passages));
  const [together, awaited] = [answered.map(passagesIn), passagesIn(pending.flat())];
  return {
    conflicts: [...conflicts.keys()],
    unanswered: pending.length,
    hasRead: (a, b) => !(awaited.has(a) && awaited.has(b)) || together.some((each) => each.has(a) && each.has(b)),
  };
}
