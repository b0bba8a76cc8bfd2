import { posix } from "node:path";
import { MARKDOWN_EXTENSION, memo } from "@fieldwork/core";
import { isRegular, type Repository, readVersions, type TreeChange } from "@fieldwork/git";

const READ_AT_ONCE = 100;

/** Changes between which text has moved, as in a rename, a merge or a split. Most groups are one change alone. */
export interface Group {
  changes: TreeChange[];
  /** It removes a file, and some of that file's text is in none of the others. */
  drops: boolean;
}

/** The lines that one change takes out of its file, and those that it puts in. */
interface Flow {
  lost: string[];
  gained: string[];
}

/** Each line from its first word on, so that it is the same line under another indent, bullet or level of heading. */
const linesOf = (bytes: Buffer | undefined): Set<string> =>
  new Set(Array.from(bytes?.toString().matchAll(/[\p{L}\p{N}].*/gu) ?? [], ([line]) => line.trimEnd()));

const lengthOf = (lines: readonly string[]): number => lines.reduce((sum, { length }) => sum + length, 0);

/** A move needs half of the lost or the gained lines, since unrelated files share stock lines. */
const isMove = (shared: number, lost: readonly string[], gained: readonly string[]): boolean =>
  shared > 0 && 2 * shared >= Math.min(lengthOf(lost), lengthOf(gained));

const keyOf = ({ before, after }: TreeChange): string => `${before?.id} ${after?.id}`;

/** Tells which of a program's changes belong together. It reads each pair of versions once. */
export class ChangeGrouper {
  readonly #flows = new Map<string, Flow>();

  constructor(private readonly repository: Repository) {}

  async groups(changes: readonly TreeChange[]): Promise<Group[]> {
    if (changes.some(({ before }) => before)) await this.#read(changes);
    const [losers, gainers] = [this.#byLine(changes, "lost"), this.#byLine(changes, "gained")];
    const groupOf = new Map(changes.map((change) => [change, [change]]));
    const join = (a: TreeChange, b: TreeChange): void => {
      const [into = [], from = []] = [groupOf.get(a), groupOf.get(b)];
      if (into === from) return;
      for (const change of from) {
        into.push(change);
        groupOf.set(change, into);
      }
    };
    const born = new Map(changes.flatMap((change) => (change.before ? [] : [[change.path.toLowerCase(), change]])));
    const copies = new Map<string | undefined, TreeChange[]>();
    for (const change of changes) if (!change.before) memo(copies, change.after?.id, () => []).push(change);
    for (const change of changes) {
      const { lost } = this.#flowOf(change);
      const shared = new Map<TreeChange, number>();
      for (const line of lost) {
        const takers = gainers.get(line) ?? [];
        // A line that many lose and many gain, such as a template's, does not say which went where.
        if (takers.length > 1 && losers.get(line)?.length !== 1) continue;
        for (const taker of takers) shared.set(taker, (shared.get(taker) ?? 0) + line.length);
      }
      for (const [taker, length] of shared) if (isMove(length, lost, this.#flowOf(taker).gained)) join(change, taker);
      // A disk that ignores case cannot hold both spellings, whatever their texts.
      const respelled = change.after ? undefined : born.get(change.path.toLowerCase());
      if (respelled) join(change, respelled);
      // A file with the same bytes is a rename too, even if it has no lines or only ones that others share.
      const copy = change.before && !change.after ? copies.get(change.before.id)?.shift() : undefined;
      if (copy) join(change, copy);
    }
    return [...new Set(groupOf.values())].map((group) => {
      const gained = new Set(group.flatMap((change) => this.#flowOf(change).gained));
      const isDropped = (change: TreeChange): boolean =>
        !change.after && (group.length === 1 || this.#flowOf(change).lost.some((line) => !gained.has(line)));
      return { changes: group, drops: group.some(isDropped) };
    });
  }

  /**
   * Makes a test of whether a file that git ignores took over from one of these changes. Backups and build products hold
   * the old lines of edited files, so what an edit took out counts only in markdown.
   */
  async takerTest(changes: readonly TreeChange[]): Promise<(path: string, read: () => Buffer | undefined) => boolean> {
    const older = changes.filter(({ before }) => before);
    await this.#read(older);
    const losers = this.#byLine(older, "lost");
    const removed = older.flatMap(({ path, after }) => (after ? [] : posix.basename(path)));
    return (path, read) => {
      const isProse = MARKDOWN_EXTENSION.test(path);
      // A compressed copy keeps only the name.
      if (removed.includes(posix.parse(path).name)) return true;
      if (losers.size === 0 || (removed.length === 0 && !isProse)) return false;
      const lines = [...linesOf(read())];
      const shared = new Map<TreeChange, number>();
      for (const line of lines)
        for (const loser of losers.get(line) ?? []) shared.set(loser, (shared.get(loser) ?? 0) + line.length);
      return [...shared].some(
        ([loser, length]) => (isProse || !loser.after) && isMove(length, this.#flowOf(loser).lost, lines),
      );
    };
  }

  #flowOf(change: TreeChange): Flow {
    return this.#flows.get(keyOf(change)) ?? { lost: [], gained: [] };
  }

  #byLine(changes: readonly TreeChange[], side: keyof Flow): Map<string, TreeChange[]> {
    const found = new Map<string, TreeChange[]>();
    for (const change of changes)
      for (const line of this.#flowOf(change)[side]) memo(found, line, () => []).push(change);
    return found;
  }

  async #read(changes: readonly TreeChange[]): Promise<void> {
    const unread = changes.filter((change) => !this.#flows.has(keyOf(change)));
    for await (const [change, before, after] of readVersions(this.repository, unread, linesOf, READ_AT_ONCE)) {
      const old = isRegular(change.before) ? before : new Set<string>();
      const fresh = isRegular(change.after) ? after : new Set<string>();
      this.#flows.set(keyOf(change), {
        lost: [...old].filter((line) => !fresh.has(line)),
        gained: [...fresh].filter((line) => !old.has(line)),
      });
    }
  }
}
