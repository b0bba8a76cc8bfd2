import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { requireOutsideRuns } from "@fieldwork/runtime/process/ancestry";
import { GuardFiles } from "./guard-files.ts";

/** Refuses inside a dispatch. A coding agent's shell may drop the dispatch's variable, so the process's ancestors are checked too. */
export function requireNoDispatch(repository: Repository): void {
  const { FIELDWORK_DISPATCH: dispatch } = process.env;
  if (dispatch)
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `This is being run by a program (${dispatch}), and only a person can do it.`,
    );
  requireOutsideRuns(repository);
}

/** Coding agents name their session to the commands that they run. */
const SESSION_VARIABLES = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];

/** Refuses inside a dispatch or a coding agent's session, however the command line was written. */
export function requirePerson(repository: Repository): void {
  requireNoDispatch(repository);
  const sessions = SESSION_VARIABLES.flatMap((name) => process.env[name] || []);
  if (new GuardFiles(repository, "turns").entries().some(([, { session }]) => sessions.includes(session)))
    throw new FieldworkError("POLICY_VIOLATION", "This is being run by a coding agent, and only a person can do it.", {
      hint: "Run it in a terminal of your own.",
    });
}
