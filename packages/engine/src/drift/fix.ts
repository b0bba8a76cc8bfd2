import { RESERVED_FIELDS } from "@fieldwork/core/builtins";
import type { DriftFinding } from "@fieldwork/core/drift";
import { PROSE } from "@fieldwork/store/layout";
import { fieldsOfNotes } from "../lookup.ts";
import { type RunOptions, type RunResult, run } from "../run/run.ts";
import type { Workspace } from "../workspace.ts";

type Starter = Pick<RunOptions, "builtIns" | "client" | "engine" | "signal" | "onEvent">;

/** Gives findings to the mender in a run of their own. It may change their documents, in a field or not. */
export async function fixDrift(workspace: Workspace, findings: DriftFinding[], starter: Starter): Promise<RunResult> {
  const { repository, store } = workspace;
  // Before the first commit, the snapshot is all that a run can start from.
  const needed = findings.filter(({ fix }) => fix || !store.status.head);
  const paths = [...new Set(needed.map(({ file }) => repository.fromGit(file)))];
  await store.lookAt(paths);
  const state = await store.working();
  const tops = paths.flatMap((path) => state.layout.slotOf(path)?.location.split("/")[0] ?? []);
  // An agent's change of a policy binds nobody until it is approved, which a mended link should not bring about.
  const write = [...new Set(tops)].flatMap((top) => (top === "policies" ? [] : state.field.resolve(top, "folder")));
  return run(workspace, {
    ...starter,
    invocables: ["mender"],
    pinned: ["mender"],
    field: { field: PROSE, read: [...fieldsOfNotes(state), ...RESERVED_FIELDS], write },
    paths,
    snapshot: paths,
    drift: findings,
    model: "lexical",
  });
}
