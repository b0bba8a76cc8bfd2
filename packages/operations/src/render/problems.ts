import type { FieldworkError, Problem } from "@fieldwork/core";
import type { DispatchRecord } from "@fieldwork/ledger/run-record";
import type { OpenConflict } from "@fieldwork/review/changes/conflicts";
import { dim, green, lines, red, workspacePlace, yellow } from "./terminal.ts";

const SHOWN = 20;

/** `file:line:column`, which editors and CI logs turn into a link. */
export function renderProblemAt(
  place: typeof workspacePlace,
  { severity, code, message, file, line, column, hint }: Problem,
): string {
  const label = severity === "error" ? red("error") : yellow("warning");
  return lines(
    `${place({ file, line })}:${column}: ${label}: ${message} ${dim(`[${code}]`)}`,
    severity === "error" && hint && `  ${hint}`,
  );
}

export const renderProblem = (problem: Problem): string => renderProblemAt(workspacePlace, problem);

/** Both sides of each contested passage, or what each side did to the file. */
export function renderConflict({ path, base, mine, theirs, contested }: OpenConflict): string {
  const side = (name: string, text: string, paint: typeof red): string => {
    const own = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
    return lines(
      `  ${name}:${own.length === 0 ? " removed these lines" : ""}`,
      ...own.slice(0, SHOWN).map((line) => paint(`    ${line}`)),
      own.length > SHOWN && dim(`    and ${own.length - SHOWN} more lines`),
    );
  };
  const fate = (text: string | null): string =>
    `${text === null ? "removed" : base === null ? "added" : "changed"} the file`;
  return contested
    ? lines(
        ...contested.flatMap((each) => [
          path ? `${path}:${each.line}` : `Line ${each.line}`,
          side("mine", each.mine, red),
          side("theirs", each.theirs, green),
        ]),
      )
    : lines(path, `  mine: ${fate(mine)}`, `  theirs: ${fate(theirs)}`);
}

/** The files that a program saved but that were not taken, and where they are kept. */
export function renderRefused({ refused, kept }: DispatchRecord): string {
  if (!refused) return "";
  return lines(
    "Refused:",
    ...refused.map(({ file, reason }) => `  ${workspacePlace({ file })}: ${reason}`),
    kept && `They are kept: git show ${kept}`,
  );
}

export function renderError({ message, context }: FieldworkError): string {
  const { file, line, column, hint, details = {} } = context;
  const { problems = [], conflicts = [] }: { problems?: Problem[]; conflicts?: OpenConflict[] } = details;
  const place = file && line ? `${workspacePlace({ file, line })}:${column ?? 1}: ` : "";
  const listed =
    problems.length > 1 || (problems[0]?.hint ?? hint) !== hint ? problems.slice(0, SHOWN).map(renderProblem) : [];
  return lines(
    `${listed.length > 0 ? "" : place}${red("error")}: ${message}`,
    ...listed,
    ...conflicts.map(renderConflict),
    hint && `${dim("hint")}: ${hint}`,
  );
}
