import { FieldworkError } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Grant } from "@fieldwork/runtime/field/member";
import { type RunOptions, type RunResult, run } from "@fieldwork/runtime/run";
import type { Workspace } from "@fieldwork/workspace/workspace";

export type WorkOptions = Omit<RunOptions, "invocables" | "field">;

const LIBRARY_GRANT: Grant = { field: "patterns", read: ["patterns"], write: [] };

/** Runs work on the library in this process, as a run of one dispatch, so that policies, budgets and wires apply to it too. */
export async function runInProcess<T>(
  workspace: Workspace,
  options: WorkOptions,
  name: string,
  work: (dispatch: Dispatch) => Promise<T>,
): Promise<{ value: T; result: RunResult }> {
  let outcome: Promise<T> | undefined;
  const perform = async (dispatch: Dispatch): Promise<undefined> => {
    outcome = work(dispatch);
    await outcome;
  };
  const invocables = { name, executable: [], timeoutMs: options.timeoutMs ?? 0, builtIn: true as const, perform };
  const result = await run(workspace, { ...options, invocables, field: LIBRARY_GRANT });
  if (!outcome) throw new FieldworkError("DISPATCH_FAILED", `${name} ${result.dispatches[0]?.reason}.`);
  return { value: await outcome, result };
}

/** Writes one library file on the dispatch's branch. Returns the reason if the write was skipped. */
export function proposeFile(dispatch: Dispatch, path: string, content: string): string | undefined {
  const { run, member } = dispatch;
  const written = run.shared.write(member, new Map([[path, run.shared.parsed(path, content)]]), { unbounded: true });
  dispatch.wrote(written);
  return written.skipped;
}
