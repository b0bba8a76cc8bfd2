import type { ListedRun } from "@fieldwork/canvas/run-list";
import { countInWords, type RunState, statusInWords } from "@fieldwork/core";
import type { JSX } from "preact";
import { formatTime } from "../format.ts";
import { linkTo, type ViewName } from "../route.ts";

/** Whether it has findings that a person could accept now. */
export const isWaiting = ({ status, watch, commits }: ListedRun): boolean =>
  status === "open" || status === "partial" || (status === "running" && watch && commits > 0);

export const runName = ({ invocables, field }: ListedRun): string => {
  const workers = invocables.filter((name) => name !== "person").join(", ");
  return `${workers === "questioner, binder, sentinel" ? "triad" : workers || "run"} on ${field}`;
};

export function RunStatus({ run }: { run: RunState }): JSX.Element {
  const words = statusInWords(run);
  return <span class={`status ${words === run.status ? words : ""}`}>{words}</span>;
}

export function RunList({ runs, view, chosen }: { runs: ListedRun[]; view: ViewName; chosen?: string }): JSX.Element {
  return (
    <nav aria-label="Runs" class="runs">
      <h2>Runs</h2>
      {runs.length === 0 && <p class="faint">None yet.</p>}
      {runs.map((run) => (
        <a key={run.id} href={linkTo(view, { run: run.id })} aria-current={run.id === chosen ? "true" : undefined}>
          <strong>{runName(run)}</strong>
          <span>
            <RunStatus run={run} /> {countInWords(run)}
          </span>
          <small>{formatTime(run.started)}</small>
        </a>
      ))}
    </nav>
  );
}
