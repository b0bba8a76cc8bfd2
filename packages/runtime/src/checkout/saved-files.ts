import { CONFIG_FILE, FieldworkError, firstOf, foldersAbove, isEngineRecord, Transition } from "@fieldwork/core";
import { isRegular, type TreeChange } from "@fieldwork/git";
import type { Dispatch } from "../dispatch.ts";
import type { Extended } from "../extension.ts";
import { entriesOf, type Version, type Versions } from "../field/branches.ts";
import { isGranted, scopeAround } from "../file-access.ts";
import { ChangeGrouper } from "./moves.ts";

export interface Refused {
  file: string;
  reason: string;
}

/** Bounds the retries of a group. Each attempt validates all of it, so many bad files would take quadratic time. */
const ATTEMPTS = 20;

const REFUSALS = ["BOUNDARY_VIOLATION", "VALIDATION_ERROR", "POLICY_VIOLATION"];

type Saved = TreeChange & { version: Version };

/** Saves that are committed together or not at all. */
type Unit = Saved[];

const bringsText = (unit: readonly TreeChange[]): boolean => unit.some(({ after }) => after);
const removes = (unit: readonly TreeChange[]): boolean => unit.some(({ after }) => !after);
const undoing = ({ path, before }: TreeChange): TreeChange => ({ path, before, after: before });

/** Turns what a program saves into commits. What cannot be taken yet is tried again at its next save. */
export class SavedFiles {
  readonly moves: ChangeGrouper;
  readonly #hidden: ReadonlySet<string>;
  readonly #aboveHidden: ReadonlySet<string>;
  readonly #uncommitted: ReadonlySet<string>;
  /** Removing a granted scope's last note ends the right to add to that scope, so that removal is written last. */
  #sparesScopes = true;
  #ignored: ReadonlySet<string> = new Set();
  /** Why the last attempt at each file failed. */
  readonly #faults = new Map<string, FieldworkError>();

  /** The blob of each file that differs from the start and has been dealt with. */
  readonly #taken = new Map<string, TreeChange>();
  /** The version of each file that this dispatch last wrote. */
  readonly #own = new Map<string, Version["content"] | undefined>();

  /** The checkout began without the `hidden` files, and with the person's own versions of the `uncommitted` ones. */
  constructor(
    private readonly dispatch: Dispatch,
    hidden: readonly string[],
    uncommitted: readonly string[],
  ) {
    this.moves = new ChangeGrouper(dispatch.run.repository);
    this.#hidden = new Set(hidden);
    this.#aboveHidden = new Set(hidden.flatMap(foldersAbove));
    this.#uncommitted = new Set(uncommitted);
  }

  /**
   * `changes` are all the differences between the checkout's start and now. A removal waits for the program's end,
   * since the file that takes its text may be yet to come.
   */
  async take(changes: readonly TreeChange[]): Promise<void> {
    const groups = await this.moves.groups(changes);
    const ready = groups.map((group) => group.changes).filter((group) => !removes(group));
    this.#writeAll(await this.#unitsOf([...ready, ...this.#undone(changes)]));
  }

  /**
   * Commits the remaining changes, and returns the refused ones. `ignored` are those that git ignores. `missing` says
   * why some work may be absent. In that case, or after a refusal, removals that would lose text are refused.
   */
  async finish(
    changes: readonly TreeChange[],
    ignored: readonly string[],
    missing: string | undefined,
  ): Promise<Refused[]> {
    this.#ignored = new Set(ignored);
    const groups = await this.moves.groups(changes);
    const [whole = [], dropping = []] = [false, true].map((wanted) =>
      groups.filter(({ drops }) => drops === wanted).map((group) => group.changes),
    );
    const undone = this.#undone(changes);
    const wanting = this.#writeLast(await this.#unitsOf([...whole, ...undone])).filter(bringsText);
    const doubt =
      missing ?? (this.dispatch.record.rejected_before ? "you have rejected some of its work before" : undefined);
    if (!doubt) {
      const rest = await this.#unitsOf(dropping);
      if (wanting.length === 0) this.#writeLast(rest);
      // A file may be valid only once the one that it replaces has gone.
      else if (rest.length > 0) this.#write([...wanting, ...rest].flat());
    }

    const isLeft = (change: TreeChange): boolean => this.#isNew(change);
    const stray = changes.find((change) => change.after && isLeft(change) && this.#faults.has(change.path));
    const why = doubt ?? (stray && `${stray.path} was not taken`);
    const held = groups
      .filter((group) => group.changes.some(isLeft) || (group.drops && why))
      .map((group) => group.changes);
    const stuck = undone.filter((group) => group.some(isLeft));
    const refused = [...held, ...stuck].flatMap((group) => group.map((change) => this.#refusalOf(change, group, why)));
    // The first half of a move may have been taken before the second was saved.
    const halves = held.filter((group) => group.length > 1 || removes(group));
    this.#writeAll(await this.#unitsOf(halves.map((group) => group.map(undoing))));
    return refused;
  }

  #refusalOf({ path }: TreeChange, group: readonly TreeChange[], doubt: string | undefined): Refused {
    const fault = group.map((change) => this.#faults.get(change.path)).find(Boolean);
    if (!fault)
      return { file: path, reason: `It would drop text that may have been meant to go elsewhere, and ${doubt}.` };
    const { file, line } = fault.context;
    const others = group.map((change) => change.path).filter((other) => other !== path);
    if (file !== undefined && others.includes(file))
      return { file: path, reason: `It goes with ${file}, which was not taken.` };
    const message = line && file === path ? `line ${line}: ${fault.message}` : fault.message;
    return {
      file: path,
      reason: others.length > 0 && file !== path ? `It goes with ${firstOf(others)}. ${message}` : message,
    };
  }

  #isNew({ path, before, after }: TreeChange): boolean {
    const last = this.#taken.has(path) ? this.#taken.get(path)?.after : before;
    return last?.id !== after?.id || last?.mode !== after?.mode;
  }

  /** What was taken, and what the program has since put back as it was. */
  #undone(changes: readonly TreeChange[]): TreeChange[][] {
    const now = new Set(changes.map(({ path }) => path));
    return [...this.#taken.values()].filter(({ path }) => !now.has(path)).map((change) => [undoing(change)]);
  }

  /** What is new in each group, with bare removals last. */
  async #unitsOf(groups: readonly TreeChange[][]): Promise<Unit[]> {
    const fresh = groups
      .map((group) => group.filter((change) => this.#isNew(change)))
      .filter(({ length }) => length > 0);
    const { run } = this.dispatch;
    const [entries] = await Promise.all([
      run.store.entriesOf(run.start.layout, fresh.flat()),
      screen(run, fresh.flat()),
    ]);
    const saved = (change: TreeChange): Saved => ({
      ...change,
      version: { content: change.after ?? null, entry: entries.get(change.path) ?? null },
    });
    return fresh.map((group) => group.map(saved)).sort((a, b) => Number(bringsText(b)) - Number(bringsText(a)));
  }

  /** Removals that would empty a granted scope are put off until every other change is written, and only then allowed. */
  #writeLast(units: Unit[]): Unit[] {
    this.#sparesScopes = true;
    const left = this.#writeAll(units);
    this.#sparesScopes = false;
    return left.some(removes) ? this.#writeAll(left) : left;
  }

  /** Returns those that could not be written. */
  #writeAll(units: Unit[]): Unit[] {
    let pending = units;
    // Units are first tried alone, for the clearest commits. The rest are tried together.
    for (let count = Infinity; pending.length > 0 && pending.length < count; ) {
      count = pending.length;
      pending = pending.filter((unit) => {
        const fault = this.#write(unit);
        if (fault) for (const { path } of unit) this.#faults.set(path, fault);
        return fault;
      });
      const hopeful = pending.filter((unit) => !unit.some((saved) => this.#faultOf(saved)));
      const inside = hopeful.filter((unit) =>
        unit.every(({ path }) => this.#faults.get(path)?.code !== "BOUNDARY_VIOLATION"),
      );
      const together = new Set(this.#writeTogether(hopeful) ?? this.#writeTogether(inside));
      pending = pending.filter((unit) => !together.has(unit));
    }
    return pending;
  }

  /** Commits the largest valid set that it finds, by dropping the unit at fault until the rest passes. */
  #writeTogether(candidates: readonly Unit[]): readonly Unit[] | undefined {
    let units = candidates;
    for (let attempt = 0; units.length > 1 && attempt < ATTEMPTS; attempt++) {
      const fault = this.#write(units.flat());
      if (!fault) return units;
      const rest = units.filter((unit) => unit.every(({ path }) => path !== fault.context.file));
      if (rest.length === units.length) break;
      units = rest;
    }
    return undefined;
  }

  #write(group: readonly Saved[]): FieldworkError | undefined {
    const { run, member } = this.dispatch;
    const fault = group.map((saved) => this.#faultOf(saved)).find(Boolean);
    if (fault) return fault;
    const versions = new Map(group.map(({ path, version }) => [path, version]));
    if (this.#sparesScopes && removes(group) && this.#endsGrantedScope(versions))
      return new FieldworkError("VALIDATION_ERROR", "It would leave a granted folder empty.");
    try {
      this.dispatch.wrote(run.shared.write(member, versions, { subject: subjectOf(group) }));
    } catch (error) {
      if (error instanceof FieldworkError && REFUSALS.includes(error.code)) return error;
      throw error;
    }
    for (const saved of group) {
      this.#taken.set(saved.path, saved);
      this.#faults.delete(saved.path);
      this.#own.set(saved.path, run.shared.versionOf(saved.path)?.content);
    }
    return undefined;
  }

  #endsGrantedScope(versions: Versions): boolean {
    const { run, member } = this.dispatch;
    const { before, after } = new Transition(run.shared.field, entriesOf(versions));
    return member.rights.write.flat().some((scope) => before.isWhole(scope) && !after.isWhole(scope));
  }

  /** A file in the place of a folder replaces all that is in it, and a folder replaces a file. */
  #replacesHidden(path: string): boolean {
    return this.#aboveHidden.has(path) || [path, ...foldersAbove(path)].some((each) => this.#hidden.has(each));
  }

  /** Faults that validation cannot see: symlinks, files that are not notes, and writes over files that this checkout lacked. */
  #faultOf({ path, before, after }: Saved): FieldworkError | undefined {
    const { run, member } = this.dispatch;
    const { shared, start } = run;
    const refuse = (message: string): FieldworkError =>
      new FieldworkError("BOUNDARY_VIOLATION", message, { file: path });
    if (this.#ignored.has(path)) return refuse("Git ignores it.");
    if (after && !isRegular(after)) return refuse("It is a symlink or a repository, not a file.");
    if (shared.versionOf(path)?.content !== this.#own.get(path)) return refuse("Another program changed it meanwhile.");
    if (!before && (start.records.get(path) || this.#replacesHidden(path)))
      return refuse("It is outside what this program may write.");
    if (start.layout.slotOf(path)) return undefined;
    if (path === CONFIG_FILE || isEngineRecord(path)) return refuse("Only a person or the engine changes it.");
    if (this.#uncommitted.has(path))
      return refuse("It holds uncommitted work of yours, which would pass for the program's. Commit it first.");

    if (isGranted(this.dispatch, path)) return undefined;
    // A mount may hold code, so there only notes count.
    const isAttachment = path.startsWith("fields/") && !/\/\./.test(path);
    const scope = isAttachment ? scopeAround(path, start.layout, shared.field) : undefined;
    if (scope !== undefined && scope.split("/")[0] !== "invocables" && shared.accessOf(member).canWrite(scope))
      return undefined;
    return refuse("It is outside the fields and paths that were granted; --path grants a file or folder.");
  }
}

/** The paths among these changes that no commit may hold. */
export async function screen({ extensions }: Extended, changes: readonly TreeChange[]): Promise<Set<string>> {
  return new Set((await Promise.all(extensions.map((each) => each.screen?.(changes) ?? []))).flat());
}

/** Files are grouped because text has moved between them, so one that goes and one that comes are a rename. */
function subjectOf(group: readonly Saved[]): string {
  const [gone, come] = [group.find(({ after }) => !after), group.find(({ before }) => !before)];
  if (group.length === 2 && gone && come)
    return `Rename ${gone.before?.id === come.after?.id ? "" : "and edit "}${gone.path} to ${come.path}`;
  const [{ before, after } = {}] = group;
  return `${!after ? "Remove" : before ? "Edit" : "Add"} ${firstOf(group.map(({ path }) => path))}`;
}
