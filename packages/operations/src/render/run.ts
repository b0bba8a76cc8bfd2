import { inWords, plural, wasCancelled } from "@fieldwork/core";
import type { RunResult } from "@fieldwork/runtime/run";
import { endOfLog } from "@fieldwork/runtime/run-output";
import { renderConduct } from "./conduct.ts";
import { renderRefused } from "./problems.ts";
import { durationOf, modelLine } from "./review.ts";
import { bold, dim, green, lines, paragraphs, red, table, yellow } from "./terminal.ts";
import { renderDecision, renderTrip } from "./trips.ts";

export const renderLog = (log: string): string => dim(endOfLog(log).replace(/^/gm, "  "));

export const PRIVATE_BRANCH =
  "It builds on work that you have not pushed, so it is kept private: `git branch` and `git push --all` skip it.";

export function renderRun({ run: record, dispatches, notices, trips, private: isPrivate }: RunResult): string {
  const rows = dispatches.map(
    ({ invocable, agent, parent, status, cancelled, commits, reason, rejected_before, part }) => [
      `${parent ? "  " : ""}${agent ? `${agent} ${dim(`(${invocable})`)}` : invocable}${part ? dim(`, part ${part}`) : ""}`,
      status === "completed"
        ? green(status)
        : wasCancelled({ cancelled, reason })
          ? yellow("cancelled")
          : red(inWords(status)),
      plural(commits, "commit"),
      reason ?? (rejected_before ? dim(`${rejected_before} rejected before, and not proposed again`) : ""),
    ],
  );
  const model = Object.keys(record.models).length > 0 ? `, model ${record.model}` : "";
  return paragraphs(
    lines(
      `${bold(`Run ${record.id}`)} on ${record.field} ${dim(`(${durationOf(record)}${model})`)}`,
      table(rows, "  "),
      record.usage.completions !== undefined && dim(`Model: ${modelLine(record)}`),
    ),
    ...dispatches.map(
      ({ invocable, log, cancelled }) => log && !cancelled && `The end of ${invocable}'s log:\n${renderLog(log)}`,
    ),
    ...dispatches.map(renderRefused),
    renderConduct(dispatches),
    lines(
      ...notices.map(yellow),
      ...(record.decisions ?? []).filter(({ mode }) => mode !== "nominal").map(renderDecision),
    ),
    ...trips.map(renderTrip),
    dispatches.some(({ commits }) => commits > 0)
      ? lines(
          `Its work is on the branch ${record.branch}.`,
          isPrivate && dim(PRIVATE_BRANCH),
          `Next: fieldwork review ${record.id}`,
        )
      : record.status === "completed" && trips.length === 0
        ? "It proposes nothing new."
        : "Nothing was written to its branch.",
  );
}

export function renderQueued({ run: { id, field, queue }, notices }: RunResult): string {
  return lines(
    `Queued run ${id} on ${field}, in ${plural(queue?.parts ?? 1, "part")}.`,
    ...notices.map(yellow),
    `Next: fieldwork collect ${id}`,
  );
}
