import { asFieldworkError, type ErrorCode, type Problem } from "@fieldwork/core";
import type { Outcome } from "@fieldwork/operations/operation";
import type { Person } from "@fieldwork/operations/person";
import { renderError, renderProblem } from "@fieldwork/operations/render/problems";
import { seenFrom, toTerminal } from "@fieldwork/operations/render/terminal";
import { surroundingsOf } from "./surroundings.ts";

const EXIT_CODES: Record<ErrorCode, number> = {
  DISPATCH_FAILED: 1,
  FLOODED: 1,
  GIT_FAILED: 1,
  MODEL_UNAVAILABLE: 1,
  BUDGET_EXCEEDED: 3,
  INTERNAL: 1,
  USAGE: 2,
  INVALID_REQUEST: 2,
  NOT_FOUND: 2,
  VALIDATION_ERROR: 3,
  BOUNDARY_VIOLATION: 3,
  POLICY_VIOLATION: 3,
  CONFLICT: 4,
};

export const exitCodeOf = ({ code }: { code: ErrorCode }): number => EXIT_CODES[code];

/** With `cwd`, paths are printed as they open from there. */
export function print(stream: NodeJS.WriteStream, text: string, cwd?: string): void {
  if (text === "") return;
  const around = cwd && surroundingsOf(cwd);
  stream.write(`${toTerminal(around ? seenFrom(around, text) : text, stream)}\n`);
}

/** JSON escapes the first block of control characters, but not the second, which terminals obey too. */
export function printJson(value: object): void {
  const json = JSON.stringify(value).replace(
    /[\u007f-\u009f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
}

export function printOutcome({ json, text, code }: Outcome, person: Person): number {
  if (json === undefined) return code;
  if (person.json) printJson(json);
  else {
    person.print(text());
    const { unreadable = [] }: { unreadable?: Problem[] } = json;
    const lines = unreadable.slice(0, 5).map(renderProblem);
    if (lines.length > 0) person.tell(`\nLeft out, because they cannot be read:\n${lines.join("\n")}`);
  }
  return code;
}

/** A failure in its JSON form. */
export function failureOf(cause: unknown): { error: object } {
  const {
    code,
    message,
    context: { hint = "", file, line, column, details },
  } = asFieldworkError(cause);
  return { error: { code, message, hint, file, line, column, ...details } };
}

export function printFailure(cause: unknown, person: Person): number {
  const error = asFieldworkError(cause);
  if (person.json) printJson(failureOf(error));
  else person.tell(renderError(error));
  if (error.code === "INTERNAL" && process.env.FIELDWORK_DEBUG) console.error(cause);
  return exitCodeOf(error);
}
