import { Access, authorise, type Rights } from "@fieldwork/core/boundary";
import { FieldworkError, type Problem } from "@fieldwork/core/errors";
import type { Field } from "@fieldwork/core/field";
import { fingerprint } from "@fieldwork/core/fingerprint";
import { LIMITS } from "@fieldwork/core/limits";
import { memo } from "@fieldwork/core/memo";
import { Overlay } from "@fieldwork/core/overlay";
import type { ApplyResult, DeclaredChunk } from "@fieldwork/core/protocol";
import type { Entry } from "@fieldwork/core/record";
import type { View } from "@fieldwork/core/scope";
import { idsOf, isEmpty, Transition } from "@fieldwork/core/transition";
import { Walk } from "@fieldwork/core/walk";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Commit } from "@fieldwork/store/git/history";
import type { Repository } from "@fieldwork/store/git/repository";
import type { Writer } from "@fieldwork/store/git/writer";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import type { Draft } from "@fieldwork/store/plan/draft";
import type { State } from "@fieldwork/store/store";
import { describe, oneLine } from "../describe.ts";
import { dispatchRecordPath } from "./names.ts";

/** One dispatch, as far as the field is concerned. */
export interface Member {
  id: string;
  run: string;
  invocable: string;
  branch: string;
  rights: Rights;
  /** The file of its own scope. It is committed only with the first write that places something there. */
  record: string;
}

interface Version {
  content: string | null;
  entry: Entry | null;
  commit: Commit;
}

export type Applied = Pick<ApplyResult, "chunks" | "skipped"> & { commit?: Commit };

/**
 * The field of one run: its start, with every dispatch's writes on top. Each write is planned, authorised, validated
 * and committed in one synchronous step, so no two can interleave.
 */
export class SharedField {
  /** The last write of any dispatch. */
  latest: Commit | undefined;
  readonly #repository: Repository;
  readonly #start: State;
  readonly #writer: Writer;
  readonly #rejected: ReadonlySet<string>;
  readonly #opening: Overlay;
  readonly #union: Walk;
  readonly #versions = new Map<string, Version>();
  readonly #alone = new Map<string, { walk: Walk; commits: number }>();
  readonly #access = new Map<Member, Access>();
  readonly #readableCounts = new Map<Member, number>();
  readonly #written = new Map<Member, { commits: number; bytes: number }>();

  constructor(
    repository: Repository,
    start: State,
    members: readonly Member[],
    writer: Writer,
    rejected: ReadonlySet<string>,
  ) {
    this.#repository = repository;
    this.#start = start;
    this.#writer = writer;
    this.#rejected = rejected;
    const ownScopes = members.map(
      ({ id, record }) => [dispatchRecordPath(id), parseFile(start.layout, dispatchRecordPath(id), record)] as const,
    );
    this.#opening = new Overlay(start.records, new Map(ownScopes));
    this.#union = new Walk(this.#opening);
  }

  get field(): Field {
    return this.#union.field;
  }

  accessOf(member: Member): Access {
    return memo(this.#access, member, () => new Access(this.field, member.rights));
  }

  viewOf(member: Member): View {
    const access = this.accessOf(member);
    return {
      field: this.field,
      head: "",
      readable: access.canRead,
      total: () => memo(this.#readableCounts, member, () => access.countReadable()),
    };
  }

  apply(member: Member, declared: readonly DeclaredChunk[]): Applied {
    const { draft, chunks } = planDeclaration(
      { field: this.field, layout: this.#start.layout, read: (path) => this.#read(path) },
      declared,
    );
    // A file that does not read back is placed nowhere, so its rights could not even be judged.
    const unreadable = [...draft.entries.values()].find((entry) => entry?.record.chunk?.origin === "broken");
    if (unreadable) throw invalid(unreadable.record.problems ?? [], () => true);
    const transition = new Transition(this.field, draft.entries);
    const readable = authorise(transition, this.accessOf(member));
    const errors = transition.newErrors();
    if (errors.length > 0) throw invalid(errors, readable);
    if (isEmpty(transition.difference)) return { chunks, skipped: "unchanged" };
    if (this.#rejected.size > 0 && this.#rejected.has(fingerprint(transition))) {
      return { chunks: chunks.map(({ id }) => ({ id, created: false })), skipped: "rejected" };
    }
    this.#charge(member, draft);
    const commit = this.#commit(member, draft, transition);
    this.#advance(draft, transition);
    return { chunks, commit };
  }

  #read(path: string): Uint8Array | string | undefined {
    return (
      this.#versions.get(path)?.content ??
      this.#repository.git.blobSync(`${this.#start.head}:${this.#repository.toGit(path)}`)
    );
  }

  #charge(member: Member, { files }: Draft): void {
    const written = memo(this.#written, member, () => ({ commits: 0, bytes: 0 }));
    for (const content of files.values()) written.bytes += content?.length ?? 0;
    if (++written.commits <= LIMITS.commitsPerDispatch && written.bytes <= LIMITS.writtenBytesPerDispatch) return;
    const limit = `${LIMITS.commitsPerDispatch} commits or ${LIMITS.writtenBytesPerDispatch / 2 ** 20} MB`;
    throw new FieldworkError("DISPATCH_FAILED", `flooded the field: it wrote more than ${limit}`);
  }

  #commit(member: Member, draft: Draft, transition: Transition): Commit {
    const { id, run, invocable, branch } = member;
    const author = { name: invocable, email: "dispatch@fieldwork.invalid" };
    const trailers = `Dispatch: ${id}\nRun: ${run}\n`;
    for (const needed of this.#dependencies(member, draft, transition)) {
      if (this.#writer.history.gained(branch, needed).length === 0) continue;
      this.#writer.commit({
        branch,
        author,
        message: `Take up the work of ${needed.author.name}\n\n${trailers}`,
        files: [],
        merge: needed.mark,
      });
    }
    const files = [...draft.files];
    const ownPath = dispatchRecordPath(id);
    if (!this.#versions.has(ownPath) && idsOf(transition.difference).includes(id)) files.push([ownPath, member.record]);
    const { summary, placement } = describe(transition.difference);
    const why = placement?.why ? `Why: ${oneLine(placement.why, 500)}\n\n` : "";
    const commit = this.#writer.commit({ branch, author, message: `${summary}\n\n${why}${trailers}`, files });
    for (const [path, content] of files) {
      this.#versions.set(path, {
        content,
        entry: content === null ? null : (draft.entries.get(path) ?? this.#parse(path, content)),
        commit,
      });
    }
    this.latest = commit;
    return commit;
  }

  /**
   * The siblings' commits that a write needs on its own branch: those that last wrote its files or its chunks.
   * A spec can tie it to others too, so it is tried on that branch, and if it fails there it takes them all.
   */
  #dependencies({ branch }: Member, draft: Draft, { before, difference }: Transition): Commit[] {
    const { history } = this.#writer;
    const others = history
      .tips()
      .flatMap(([name, tip]) =>
        name === branch || typeof tip === "string" || !name.includes("/dispatch/") ? [] : tip,
      );
    if (others.length === 0) return [];
    const paths = [...draft.files.keys(), ...idsOf(difference).flatMap((id) => before.file(id)?.path ?? [])];
    const needed = [...new Set(paths.flatMap((path) => this.#versions.get(path)?.commit ?? []))].sort(
      (a, b) => b.mark - a.mark,
    );
    const gained = needed.flatMap((commit) => history.gained(branch, commit)).sort((a, b) => a.mark - b.mark);
    const changes = new Map([...gained.flatMap(({ step }) => this.#entriesOf(step.files)), ...draft.entries]);
    return new Transition(this.#fieldOf(branch), changes).newErrors().length === 0 ? needed : others;
  }

  /** The field as one branch has it. */
  #fieldOf(branch: string): Field {
    const alone = memo(this.#alone, branch, () => ({ walk: new Walk(this.#opening), commits: 0 }));
    const commits = this.#writer.history.commitsOf(branch);
    for (const { files } of commits.slice(alone.commits)) alone.walk.advance(new Map(this.#entriesOf(files)));
    alone.commits = commits.length;
    return alone.walk.field;
  }

  #entriesOf(files: Commit["files"]): [string, Entry | null][] {
    return files.map(([path, content]) => {
      const version = this.#versions.get(path);
      return [
        path,
        content === null ? null : content === version?.content ? version.entry : this.#parse(path, content),
      ];
    });
  }

  #parse(path: string, content: string): Entry | null {
    return parseFile(this.#start.layout, path, content);
  }

  #advance(draft: Draft, { difference: { chunks, placements } }: Transition): void {
    const born = new Set(chunks.added.map(({ id }) => id));
    const moved = [...placements.added, ...placements.removed].some(
      ({ type, chunk_id }) => type === "instance" && !born.has(chunk_id),
    );
    this.#union.advance(draft.entries);
    this.#access.clear();
    // Counting what a dispatch can read means visiting all of it, so the count follows plain additions instead.
    if (moved || chunks.removed.length > 0) this.#readableCounts.clear();
    for (const [member, count] of this.#readableCounts) {
      this.#readableCounts.set(member, count + [...born].filter(this.accessOf(member).canRead).length);
    }
  }
}

/** A problem is told only if it reveals nothing that the dispatch cannot read. */
function invalid(errors: Problem[], readable: (id: string) => boolean): FieldworkError {
  const told = errors.filter(({ about = [] }) => about.every(readable)).map(({ message }) => message);
  const message =
    told.slice(0, 5).join(" ") || "The write would break a rule that involves chunks outside this dispatch's boundary.";
  return new FieldworkError("VALIDATION_ERROR", message);
}
