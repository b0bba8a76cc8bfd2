import {
  Access,
  type ApplyResult,
  authorise,
  type DeclaredChunk,
  type EntryChanges,
  type Field,
  FieldworkError,
  type FileRecord,
  idsOf,
  isEmpty,
  LIMITS,
  memo,
  oneLine,
  type Problem,
  Transition,
  type View,
  Walk,
} from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { BranchWriter } from "@fieldwork/git/writer/writer";
import { DISPATCH_EMAIL, dispatchRecordPath } from "@fieldwork/ledger/names";
import { parseFile } from "@fieldwork/store/format/parse";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import type { State } from "@fieldwork/store/store";
import { describe } from "@fieldwork/workspace/describe";
import { type Authorship, DispatchBranches, entriesOf, type Version, type Versions } from "./branches.ts";
import { ChangeLog, subjectsOf } from "./change-log.ts";
import type { Member } from "./member.ts";
import type { PartialView, WriteHooks } from "./write-hooks.ts";

export type Applied = Pick<ApplyResult, "chunks" | "skipped"> & { commit?: GraphCommit };

export interface WriteOptions {
  /** Stands in for the summary where the field itself does not change. */
  subject?: string;
  /** The author's own words for the commit, in place of a summary. */
  said?: { subject: string; why?: string };
  /** Further checks. A write that has them passes arguments to a child, so it is not a proposal and is never skipped as rejected. */
  check?(transition: Transition): void;
  /** The engine made these files for it, and they bind nobody until a person approves them. So no boundary applies. */
  unbounded?: boolean;
}

export function authorshipOf({ id, run, invocable, branch }: Member, more = ""): Authorship {
  return {
    branch,
    author: { name: invocable, email: DISPATCH_EMAIL },
    trailers: `${more}Dispatch: ${id}\nRun: ${run}\n`,
  };
}

/**
 * The field of one run: its start, with every dispatch's writes on top. Each write is planned, authorised, validated
 * and committed in one synchronous step, so no two can interleave.
 */
export class SharedField {
  readonly changes = new ChangeLog();
  readonly #branches: DispatchBranches;
  readonly #union: Walk;
  /** The files of dispatches' own scopes. Each is committed only with the first write that places something there. */
  readonly #unwritten = new Map<string, Version>();
  readonly #access = new Map<Member, Access>();
  readonly #views = new Map<Member, View>();
  readonly #readableCounts = new Map<Member, number>();
  readonly #written = new Map<Member, { commits: number; bytes: number }>();

  constructor(
    private readonly repository: Repository,
    private readonly start: State,
    writer: BranchWriter,
    private readonly hooks: readonly WriteHooks[],
  ) {
    this.#branches = new DispatchBranches(writer, start.records);
    this.#union = new Walk(start.records);
  }

  get field(): Field {
    return this.#union.field;
  }

  /** Undefined unless something is being kept from it. */
  partialViewOf(member: Member): PartialView | undefined {
    return this.hooks.map((each) => each.partialViewOf?.(member)).find(Boolean);
  }

  /** The field as this dispatch has it, before its boundary is applied. */
  fieldOf(member: Member): Field {
    return this.partialViewOf(member)?.field ?? this.field;
  }

  /** Forgets what each dispatch could read. */
  refresh(): void {
    for (const known of [this.#access, this.#views, this.#readableCounts]) known.clear();
  }

  /** Makes a dispatch's own scope from the text of its file or, with null, takes an unused one away. */
  setScope(id: string, content: string | null): void {
    const version = this.parsed(dispatchRecordPath(id), content);
    this.#unwritten.set(id, version);
    const versions = new Map([[dispatchRecordPath(id), version]]);
    this.#union.advance(entriesOf(versions));
    for (const each of this.hooks) each.afterWrite?.(versions);
    this.refresh();
  }

  accessOf(member: Member): Access {
    return memo(this.#access, member, () => new Access(this.fieldOf(member), member.rights));
  }

  viewOf(member: Member): View {
    const access = this.accessOf(member);
    return memo(this.#views, member, () => ({
      field: this.fieldOf(member),
      head: "",
      readable: access.canRead,
      total: () => memo(this.#readableCounts, member, () => access.countReadable()),
    }));
  }

  parsed(path: string, content: string | null): Version {
    return { content, entry: content === null ? null : parseFile(this.start.layout, path, content) };
  }

  /** Undefined while the file is as it was at the start. */
  versionOf(path: string): Version | undefined {
    return this.#branches.versionOf(path);
  }

  readonly read = (path: string): Uint8Array | string | undefined => {
    const content = this.versionOf(path)?.content;
    if (typeof content === "string" || content === null) return content ?? undefined;
    return this.repository.git.blobSync(content?.id ?? `${this.start.head}:${this.repository.toGit(path)}`);
  };

  apply(member: Member, declared: readonly DeclaredChunk[], options?: WriteOptions): Applied {
    const { draft, chunks } = planDeclaration(
      { field: this.fieldOf(member), layout: this.start.layout, read: this.read },
      declared,
    );
    const versions = new Map(
      [...draft.files].map(([path, content]) => [path, { content, entry: draft.entries.get(path) ?? null }]),
    );
    const outcome = this.write(member, versions, options);
    return {
      chunks: outcome.skipped ? chunks.map(({ id }) => ({ id, created: false })) : chunks,
      ...outcome,
    };
  }

  /** The one way in for a dispatch's work, whether it was declared or saved as files. */
  write(member: Member, versions: Versions, options: WriteOptions = {}): Omit<Applied, "chunks"> {
    const { subject, said, check, unbounded = false } = options;
    const entries = entriesOf(versions);
    // An unparsable file has no placements to authorise it by, so it is refused. Editing one line of a file that was
    // unparsable already is allowed, because no placement changes.
    const isBroken = (record?: FileRecord): boolean => record?.chunk?.origin === "broken";
    const unreadable = [...entries.values()].find(
      (entry) => entry && isBroken(entry.record) && !(said && isBroken(this.field.records.get(entry.record.path))),
    );
    if (unreadable) throw invalid(unreadable.record.problems ?? [], () => true);
    const partial = this.partialViewOf(member);
    const transition = new Transition(partial?.field ?? this.field, entries);
    const access = this.accessOf(member);
    const readable = unbounded
      ? (id: string) => !transition.before.file(id) || access.canRead(id)
      : authorise(transition, access);
    const write = { member, versions, transition, isUnbounded: unbounded };
    for (const each of this.hooks) each.authorise?.(write);
    const errors = transition.newErrors();
    if (errors.length > 0) throw invalid(errors, readable);
    check?.(transition);

    const changesField = !isEmpty(transition.difference);
    if (!changesField && subject === undefined && !said) return { skipped: "unchanged" };
    // A child's write on its own scope is its answer to its parent, so an earlier rejection does not apply to it.
    const isProposal = changesField && !check && !(member.parent && idsOf(transition.difference).includes(member.id));
    if (isProposal && this.hooks.some((each) => each.isRejected?.(transition))) return { skipped: "rejected" };
    // The proposal rests on a note that the person has edited since. That edit wakes the dispatch, which can propose again.
    if (isProposal && member.unseenEdits.size > 0 && subjectsOf(transition).some((id) => member.unseenEdits.has(id)))
      return { skipped: "outdated" };
    const inUnion = partial ? this.#inUnion(partial, entries) : transition;
    const beside = new Map(this.hooks.flatMap((each) => [...(each.beforeWrite?.(write) ?? [])]));
    this.#charge(member, versions);
    const { summary, placement } = describe(transition.difference);
    const title = said ? oneLine(said.subject, 300) : changesField ? summary : oneLine(subject ?? "", 160);
    const why = said ? said.why : placement?.why;
    const message = `${title}${why ? `\n\nWhy: ${oneLine(why, 500)}` : ""}`;
    const trailers = this.hooks.map((each) => each.committing?.(member, versions, inUnion)).join("");
    return { commit: this.#commit(authorshipOf(member, trailers), message, versions, inUnion, member, beside) };
  }

  /** A write made on a partial view must also fit the writes that were left out. The refusal does not reveal them. */
  #inUnion({ paths }: PartialView, entries: EntryChanges): Transition {
    const transition = new Transition(this.field, entries);
    if (![...entries.keys()].some((path) => paths.has(path)) && transition.newErrors().length === 0) return transition;
    throw new FieldworkError("VALIDATION_ERROR", "The write clashes with work that this dispatch may not see yet.");
  }

  /** A write that nobody may refuse: the person's own edit, which is `input`, or the engine taking a finding back. */
  impose(authorship: Authorship, message: string, versions: Versions, role: "input" | "withdrawal"): GraphCommit {
    return this.#commit(authorship, message, versions, new Transition(this.field, entriesOf(versions)), role);
  }

  #commit(
    authorship: Authorship,
    message: string,
    versions: Versions,
    transition: Transition,
    by: Member | "input" | "withdrawal",
    beside: Versions = new Map(),
  ): GraphCommit {
    const ids = idsOf(transition.difference);
    const files = new Map([...versions, ...beside]);
    for (const id of ids) {
      const scope = this.#unwritten.get(id);
      if (scope && this.#unwritten.delete(id)) files.set(dispatchRecordPath(id), scope);
    }
    const subjects = by === "input" ? undefined : ids.flatMap((id) => transition.before.file(id)?.path ?? []);
    const commit = this.#branches.commit(authorship, message, files, subjects);
    const author = typeof by === "string" ? undefined : by;
    this.changes.add(author?.id, commit, transition);
    this.#advance(versions, transition);
    for (const each of this.hooks) each.afterWrite?.(versions, author, commit);
    return commit;
  }

  #charge(member: Member, versions: Versions): void {
    const written = memo(this.#written, member, () => ({ commits: 0, bytes: 0 }));
    for (const { content } of versions.values()) written.bytes += typeof content === "string" ? content.length : 0;
    if (++written.commits <= LIMITS.commitsPerDispatch && written.bytes <= LIMITS.writtenBytesPerDispatch) return;
    const limit = `${LIMITS.commitsPerDispatch} commits or ${LIMITS.writtenBytesPerDispatch / 2 ** 20} MB`;
    throw new FieldworkError("FLOODED", `flooded the field: it wrote more than ${limit}`);
  }

  #advance(versions: Versions, transition: Transition): void {
    const { chunks, placements } = transition.difference;
    const born = new Set(chunks.added.map(({ id }) => id));
    // A broken file keeps its members, so mending it moves them although none of their placements changes.
    const isMended = [...born].some((id) => transition.before.file(id));
    const placed = [...placements.added, ...placements.removed].flatMap(({ type, chunk_id }) =>
      type === "instance" && !born.has(chunk_id) ? chunk_id : [],
    );
    const visibility = (): string =>
      [...this.#readableCounts.keys()].flatMap((member) => placed.map(this.accessOf(member).canRead)).join();
    const before = visibility();
    this.#union.follow(transition, entriesOf(versions));
    if (isMended || chunks.removed.length > 0) this.refresh();
    this.#views.clear();
    if (placed.length > 0) this.#access.clear();
    for (const [member, access] of this.#access) this.#access.set(member, access.carriedTo(this.field, born));
    // The counts of readable chunks survive a move if the moved chunks have no members and keep their readers.
    const moved = visibility() !== before || placed.some((id) => this.field.instancesOf(id).length > 0);
    // Counting what a dispatch can read means visiting all its scopes, so the count follows plain additions instead.
    if (moved) this.#readableCounts.clear();
    for (const [member, count] of this.#readableCounts) {
      this.#readableCounts.set(member, count + [...born].filter(this.accessOf(member).canRead).length);
    }
  }
}

/** A problem is told only if it reveals nothing that the dispatch cannot read. */
function invalid(errors: Problem[], readable: (id: string) => boolean): FieldworkError {
  const told = errors.filter(({ about = [] }) => about.every(readable));
  const message = told
    .slice(0, 5)
    .map((problem) => problem.message)
    .join(" ");
  return new FieldworkError(
    "VALIDATION_ERROR",
    message || "The write would break a rule that involves chunks outside this dispatch's boundary.",
    { file: told[0]?.file, line: told[0]?.line },
  );
}
