import type { Field, Transition } from "@fieldwork/core";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { Versions } from "./branches.ts";
import type { Member } from "./member.ts";

export interface Write {
  member: Member;
  versions: Versions;
  transition: Transition;
  /** No boundary applies to it, as to a proposed policy. */
  isUnbounded: boolean;
}

/** The field without some of the run's writes, and the paths and commits that were left out. */
export interface PartialView {
  field: Field;
  paths: ReadonlySet<string>;
  commits: ReadonlySet<GraphCommit | undefined>;
}

/** An extension's part in a write, in order. All are synchronous, so that no two writes interleave. */
export interface WriteHooks {
  /** Undefined if the dispatch sees every write. */
  partialViewOf?(member: Member): PartialView | undefined;
  /** Throws to refuse a write that its boundary allows. The resulting state is validated next. */
  authorise?(write: Write): void;
  /** Whether a person has turned this proposal down before. It is then skipped. */
  isRejected?(transition: Transition): boolean;
  /** The last chance to refuse. The files that it returns are committed with the write. */
  beforeWrite?(write: Write): Versions | undefined;
  /** Nothing can refuse the write any more. The lines that it returns join the commit's trailers. */
  committing?(member: Member, versions: Versions, transition: Transition): string;
  /** `by` is undefined for the person and the engine, and `commit` for a dispatch's own scope, which is committed later. */
  afterWrite?(versions: Versions, by?: Member, commit?: GraphCommit): void;
}
