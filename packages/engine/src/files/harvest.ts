import { isEngineRecord } from "@fieldwork/core/builtins";
import { FieldworkError } from "@fieldwork/core/errors";
import { firstOf } from "@fieldwork/core/plural";
import { Transition } from "@fieldwork/core/transition";
import { isRegular, type TreeChange } from "@fieldwork/store/git/objects";
import { CONFIG_FILE } from "@fieldwork/store/layout";

import { entriesOf, type Version, type Versions } from "../run/branches.ts";
import type { Dispatch } from "../run/dispatch.ts";
import { isGranted, scopeAround } from "./attachments.ts";

export interface Refused {
  file: string;
  reason: string;
}

/** Each attempt judges the whole group, so without a bound many bad files would take quadratic time. */
const ATTEMPTS = 20;

const REFUSALS = ["BOUNDARY_VIOLATION", "VALIDATION_ERROR", "POLICY_VIOLATION"];

type Saved = TreeChange & { version: Version };

const foldersAbove = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Turns what a program saves into commits. What cannot be taken yet is tried again at its next save. */
export class Harvest {
  readonly #dispatch: Dispatch;
  readonly #hidden: ReadonlySet<string>;
  readonly #aboveHidden: ReadonlySet<string>;
  readonly #uncommitted: ReadonlySet<string>;
  /** A granted scope vanishes with its last note, and the right to add the next one with it. So that note goes last. */
  #sparesScopes = true;

  /** The blob of each file that differs from the start and has been dealt with. */
  readonly #taken = new Map<string, TreeChange>();
  /** The version of each file that this dispatch last wrote. */
  readonly #own = new Map<string, Version["content"] | undefined>();

  /** The checkout began without the `hidden` files, and with the person's own versions of the `uncommitted` ones. */
  constructor(dispatch: Dispatch, hidden: readonly string[], uncommitted: readonly string[]) {
    this.#dispatch = dispatch;
    this.#hidden = new Set(hidden);
    this.#aboveHidden = new Set(hidden.flatMap(foldersAbove));
    this.#uncommitted = new Set(uncommitted);
  }

  /** `changes` are all the differences between the checkout's start and now. Returns those that were not taken. */
  async take(changes: readonly TreeChange[], program: "working" | "ended"): Promise<Refused[]> {
    const now = new Map(changes.map((change) => [change.path, change]));
    const undone = [...this.#taken.values()]
      .filter(({ path }) => !now.has(path))
      .map(({ path, before }) => ({ path, before, after: before }));
    const isNew = ({ path, before, after }: TreeChange): boolean => {
      const last = this.#taken.has(path) ? this.#taken.get(path)?.after : before;
      return last?.id !== after?.id || last?.mode !== after?.mode;
    };
    const fresh = [...changes, ...undone].filter(isNew).sort((a, b) => Number(!a.after) - Number(!b.after));
    const { store, start, harness } = this.#dispatch.run;
    const [entries] = await Promise.all([store.entriesOf(start.layout, fresh), harness.scan(fresh)]);
    const saves: Saved[] = fresh.map((change) => ({
      ...change,
      version: { content: change.after ?? null, entry: entries.get(change.path) ?? null },
    }));
    const faults = new Map<Saved, FieldworkError>();
    let left = this.#writeAll(saves, faults);
    if (program === "ended" && left.some(({ after }) => !after)) {
      this.#sparesScopes = false;
      left = this.#writeAll(left, faults);
    }
    return left.map((saved) => {
      const { message = "", context } = faults.get(saved) ?? {};
      return {
        file: saved.path,
        reason: context?.line && saved.version.entry?.record.problems ? `line ${context.line}: ${message}` : message,
      };
    });
  }

  /** Returns those that could not be written, and notes why in `faults`. */
  #writeAll(saves: Saved[], faults: Map<Saved, FieldworkError>): Saved[] {
    let pending = saves;
    // A file alone makes the clearest commit. Files that are valid only together go in together, less the hopeless ones.
    for (let count = Infinity; pending.length > 0 && pending.length < count; ) {
      count = pending.length;
      pending = pending.filter((saved) => {
        const fault = this.#write([saved]);
        if (fault) faults.set(saved, fault);
        return fault;
      });
      const hopeful = pending.filter((saved) => !this.#faultOf(saved));
      const inside = hopeful.filter((saved) => faults.get(saved)?.code !== "BOUNDARY_VIOLATION");
      const together = new Set(this.#writeTogether(hopeful) ?? this.#writeTogether(inside));
      pending = pending.filter((saved) => !together.has(saved));
    }
    return pending;
  }

  /** Writes as many of these as are valid together, by leaving out the file that is blamed until none is. */
  #writeTogether(candidates: readonly Saved[]): readonly Saved[] | undefined {
    let group = candidates;
    for (let attempt = 0; group.length > 1 && attempt < ATTEMPTS; attempt++) {
      const fault = this.#write(group);
      if (!fault) return group;
      const rest = group.filter(({ path }) => path !== fault.context.file);
      if (rest.length === group.length) break;
      group = rest;
    }
    return undefined;
  }

  #write(group: readonly Saved[]): FieldworkError | undefined {
    const { run, member } = this.#dispatch;
    const fault = group.map((saved) => this.#faultOf(saved)).find(Boolean);
    if (fault) return fault;
    const versions = new Map(group.map(({ path, version }) => [path, version]));
    if (this.#sparesScopes && group.some(({ after }) => !after) && this.#endsGrantedScope(versions))
      return new FieldworkError("VALIDATION_ERROR", "It would leave a granted scope empty.");
    const [{ before, after } = {}] = group;
    const subject = `${!after ? "Remove" : before ? "Edit" : "Add"} ${firstOf(group.map(({ path }) => path))}`;
    try {
      this.#dispatch.wrote(run.shared.write(member, versions, { subject }));
    } catch (error) {
      if (error instanceof FieldworkError && REFUSALS.includes(error.code)) return error;
      throw error;
    }
    for (const saved of group) {
      this.#taken.set(saved.path, saved);
      this.#own.set(saved.path, run.shared.versionOf(saved.path)?.content);
    }
    return undefined;
  }

  #endsGrantedScope(versions: Versions): boolean {
    const { run, member } = this.#dispatch;
    const { before, after } = new Transition(run.shared.field, entriesOf(versions));
    return member.rights.write.flat().some((scope) => before.isWhole(scope) && !after.isWhole(scope));
  }

  /** A file in the place of a folder replaces all that is in it, and a folder replaces a file. */
  #replacesHidden(path: string): boolean {
    return this.#aboveHidden.has(path) || [path, ...foldersAbove(path)].some((each) => this.#hidden.has(each));
  }

  /** What the field's own rules cannot see: links, files that are no notes, and writes over what this checkout never had. */
  #faultOf({ path, before, after }: Saved): FieldworkError | undefined {
    const { run, member } = this.#dispatch;
    const { shared, start } = run;
    const refuse = (message: string): FieldworkError => new FieldworkError("BOUNDARY_VIOLATION", message);
    if (after && !isRegular(after)) return refuse("It is a symlink or a repository, not a file.");
    if (shared.versionOf(path)?.content !== this.#own.get(path))
      return refuse("Another dispatch changed it meanwhile.");
    if (!before && (start.records.get(path) || this.#replacesHidden(path)))
      return refuse("It is outside this dispatch's boundary.");
    if (start.layout.slotOf(path)) return undefined;
    if (path === CONFIG_FILE || isEngineRecord(path)) return refuse("Only a person or the engine changes it.");
    if (this.#uncommitted.has(path))
      return refuse("It holds uncommitted work of yours, which would pass for the program's. Commit it first.");

    if (isGranted(this.#dispatch, path)) return undefined;
    // A mount may hold code, so there only notes count.
    const isAttachment = path.startsWith("fields/") && !/\/\./.test(path);
    const scope = isAttachment ? scopeAround(path, start.layout, shared.field) : undefined;
    if (scope !== undefined && scope.split("/")[0] !== "invocables" && shared.accessOf(member).canWrite(scope))
      return undefined;
    return refuse("It is outside the fields and paths that were granted; --path grants a file or folder.");
  }
}
