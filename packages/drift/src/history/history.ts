import { memo } from "@fieldwork/core";
import { folderOf, nameOf, type Tree, unnumbered } from "../tree/tree.ts";
import { grouped, lineHash } from "../words.ts";
import type { ChangedLine, HistoryStep, Removal } from "./step.ts";

/** Something that a step did. `at` is the step's place in the history, the oldest first. */
export type Dated<T> = T & { at: number };

/** A path that was moved or deleted, with the step that did it. */
export interface LostPath {
  path: string;
  at: number;
  /** Where it is today, if it only moved. */
  now?: string;
  /** Of a folder: the one that holds most of those of its files that are left. */
  heir?: string;
}

/** What to say of a lost path that has no one new place. */
export const goneInWords = ({ path, heir }: LostPath): string =>
  heir ? `${path} is gone. Files from it are now in ${heir}.` : `${path} was deleted.`;

/** A folder has moved when this share of its files went to one place. */
const MOVED_TOGETHER = 0.6;

/** The steps that led to a tree, indexed for the questions that the detectors ask. */
export class History {
  readonly #written = new Map<number, number>();
  readonly #departures = new Map<string, { at: number; to?: string }>();
  /** Where the files of each lost folder went. */
  readonly #leavers = new Map<string, string[]>();
  readonly #arrivals = new Map<string, Dated<{ from: string }>>();
  /** The last time that the code's declaration of each name was taken out. */
  readonly removals = new Map<string, Dated<{ removal: Removal }>>();
  readonly #editsByResult = new Map<number, Map<number, ChangedLine>>();
  readonly #byName: Map<string, string[]>;

  constructor(
    readonly steps: readonly HistoryStep[],
    private readonly tree: Tree,
  ) {
    for (const [at, step] of steps.entries()) {
      for (const hash of step.wrote) this.#written.set(hash, at);
      for (const removal of step.removals) for (const name of removal.names) this.removals.set(name, { removal, at });
      for (const [from, to] of step.moved) this.#arrivals.set(to, { from, at });
      this.#noteDepartures(step, at);
    }
    this.#byName = grouped([...this.#departures.keys()].map((path) => [unnumbered(nameOf(path)), path]));
  }

  /** What `pick` takes from each step, dated by that step, the oldest first. */
  dated<T>(pick: (step: HistoryStep) => T[]): Dated<T>[] {
    return this.steps.flatMap((step, at) => pick(step).map((each) => ({ ...each, at })));
  }

  /** The step that first wrote these words in this line, or -1 if they are older than all. Later edits to the rest do not count. */
  writtenAt(text: string, words: string): number {
    return this.#editsOf(text, words).at(-1) ?? -1;
  }

  /**
   * Whether a line has said these words since before a step. False if that step edited the line, since it then kept
   * them on purpose.
   */
  predates(text: string, words: string, step: number): boolean {
    const edits = this.#editsOf(text, words);
    return (edits.at(-1) ?? -1) < step && !edits.includes(step);
  }

  #editsOf(text: string, words: string, before = Infinity): number[] {
    const at = this.#written.get(lineHash(text)) ?? -1;
    if (at < 0 || at >= before) return at < 0 ? [-1] : [];
    const edits = memo(
      this.#editsByResult,
      at,
      () => new Map(this.steps[at]?.edits.map((edit) => [lineHash(edit.after), edit])),
    );
    const earlier = edits.get(lineHash(text))?.before;
    return earlier?.includes(words) ? [at, ...this.#editsOf(earlier, words, at)] : [at];
  }

  /** Whether an edit only took back an earlier one that is no older than this line. Then the line has not fallen behind. */
  isUndoing(edit: ChangedLine, at: number, text: string, words: string): boolean {
    const written = this.writtenAt(text, words);
    return this.steps
      .slice(Math.max(written, 0), at)
      .some(({ edits }) =>
        edits.some(({ file, before, after }) => file === edit.file && before === edit.after && after === edit.before),
      );
  }

  lostPath(path: string): LostPath | undefined {
    const first = this.#departures.get(path);
    if (!first || this.tree.has(path)) return undefined;
    let last = first;
    while (last.to && !this.tree.has(last.to)) {
      const next = this.#departures.get(last.to);
      if (!next || next.at <= last.at) break;
      last = next;
    }
    const now = last.to !== undefined && this.tree.has(last.to) ? last.to : undefined;
    return { path, at: first.at, now, heir: this.#heirOf(path) };
  }

  #heirOf(folder: string): string | undefined {
    const homes = (this.#leavers.get(folder) ?? []).filter((file) => this.tree.has(file)).map(folderOf);
    return [...grouped(homes.map((home) => [home, home])).values()].sort((a, b) => b.length - a.length)[0]?.[0];
  }

  /**
   * The lost paths that ended in these whole segments, the latest first. A page's address may omit their leading
   * numbers.
   */
  lostEndingIn(tail: string, isAddress = false): LostPath[] {
    const endsSo = (path: string): boolean => `/${path}`.endsWith(`/${tail}`);
    return (this.#byName.get(unnumbered(nameOf(tail))) ?? [])
      .flatMap((path) => ((endsSo(path) || (isAddress && endsSo(unnumbered(path)))) && this.lostPath(path)) || [])
      .sort((a, b) => b.at - a.at);
  }

  /** Where a file was before, the latest first, each with the step that moved it from there. */
  formerPaths(path: string, before = Infinity): Dated<{ from: string }>[] {
    const arrival = this.#arrivals.get(path);
    return arrival && arrival.at < before ? [arrival, ...this.formerPaths(arrival.from, arrival.at)] : [];
  }

  /** Where a file that once had this path is today. */
  presentPath(path: string): string | undefined {
    return this.tree.has(path) ? path : this.lostPath(path)?.now;
  }

  #noteDepartures({ moved, deleted }: HistoryStep, at: number): void {
    const folders: [string, string | undefined][] = [];
    for (const [from, to] of [...moved, ...deleted.map((path) => [path] as const)]) {
      this.#departures.set(from, { at, to });
      for (let folder = folderOf(from); !this.tree.has(folder); folder = folderOf(folder)) {
        if (to) memo(this.#leavers, folder, () => []).push(to);
        const rest = from.slice(folder.length);
        folders.push([folder, to?.endsWith(rest) ? to.slice(0, -rest.length) : undefined]);
      }
    }
    for (const [folder, places] of grouped(folders)) {
      const common = [...grouped(places.map((place) => [place, place]))].find(
        ([, votes]) => votes.length >= MOVED_TOGETHER * places.length,
      );
      this.#departures.set(folder, { at, to: common?.[0] });
    }
  }
}
