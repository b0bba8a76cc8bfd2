import type { Problem } from "@fieldwork/core";
import type { Repository, TreeChange } from "@fieldwork/git";
import type { FileChanges } from "@fieldwork/git/checkout/files";
import type { State, Store } from "@fieldwork/store/store";
import type { Trip } from "@fieldwork/tripwires/trip";
import { ExtensionPoint } from "./extension-point.ts";
import type { Workspace } from "./workspace.ts";

/**
 * The next commit, or the way from one commit to another. With no `from`, everything is new. `base` is the tip of the
 * branch that it would enter, which may have moved on from `from`, and `name` is what the person called the change.
 */
export type CommitRange = "staged" | { from: string | undefined; to: string; base?: string; name?: string };

/** Every file of the repository that a change touches, and the commit that it starts from. */
export interface ListedChanges {
  from: string | undefined;
  changes: TreeChange[];
}

/** A repository, with its store if `fieldwork.yaml` is sound enough to open one. */
export interface Site {
  repository: Repository;
  store?: Pick<Store, "config" | "layout" | "status">;
}

export interface Inspection {
  problems: Problem[];
  trips: Trip[];
  notices?: string[];
}

/** A feature's say in a person's own changes: edit commands, `check` and the git hooks. */
export interface ChangeGuard {
  /** The first of these files that Fieldwork may not commit until a person approves the change. */
  needsApproval?(paths: readonly string[]): Promise<string | undefined>;
  /** Throws to refuse an edit command's own commit, which passes no git hook. */
  beforeCommit?(repository: Repository, files: FileChanges): Promise<void>;
  stateProblems?(workspace: Workspace, state: State, isCommitted: boolean): Promise<Problem[]>;
  /** `sides` are the states before and after, where they can be read. */
  changeProblems?(
    repository: Repository,
    change: CommitRange,
    listed: ListedChanges,
    sides?: Promise<[State, State]>,
  ): Promise<Problem[]>;
  /** Unlike the two above, an inspection may record trips. */
  inspectCheckout?(workspace: Workspace): Promise<Inspection>;
  inspectChange?(site: Site, change: CommitRange, listed?: ListedChanges): Promise<Inspection>;
}

export const CHANGE_GUARDS = new ExtensionPoint<ChangeGuard>("change guards");
