import type { Problem } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import type { Unsaved } from "@fieldwork/git/checkout/unsaved";
import { unsavedInTheWay } from "@fieldwork/git/transaction/merge";
import type { ChainedCommit } from "@fieldwork/git/writer/importer";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { OpenConflict } from "./changes/conflicts.ts";
import type { Finding } from "./findings/finding.ts";
import type { Dropped } from "./selection.ts";

/** What `accept` would do. `review` shows it, and `accept` carries it out. */
export interface AcceptPlan {
  mode: "merge" | "replay";
  /** The person's uncommitted notes that go in first. */
  notes: string[];
  taken: Finding[];
  dropped: Dropped[];
  /** Those of `taken` of which some lines give way to the person's own. */
  inPart: Dropped[];
  /** Those of `taken` that change nothing, since the branch has what they do. */
  present: Finding[];
  /** What the result would break. */
  problems: Problem[];
  conflicts: OpenConflict[];
  /** What the result changes in the current branch. */
  changes: TreeChange[];
  /** Commits to build on the current branch and then merge. With none, a `merge` takes the run's own branch. */
  commits: ChainedCommit[];
}

/** The findings that the plan's problems come from. */
export function culpritsIn({ problems, taken }: AcceptPlan): Finding[] {
  const files = new Set(problems.map(({ file }) => file));
  const subjects = new Set(problems.flatMap(({ about = [] }) => about));
  const writing = taken.filter(({ entries }) => [...entries.keys()].some((path) => files.has(path)));
  return writing.length > 0 ? writing : taken.filter(({ evidence }) => evidence.some((end) => subjects.has(end.id)));
}

/** The person's work that carrying out a plan would destroy. The notes that it commits first are safe by then. */
export async function unsavedUnder({ repository }: Workspace, { changes, notes }: AcceptPlan): Promise<Unsaved[]> {
  const committed = new Set(notes);
  return (await unsavedInTheWay(repository, changes)).filter(({ path }) => !committed.has(path));
}
