import type { Lanes } from "@fieldwork/canvas/lanes";
import { inWords, shellWord } from "@fieldwork/core";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Empty, Failure } from "../components/notices.tsx";
import { RunList, runName } from "../components/run-list.tsx";
import { counted, formatTime } from "../format.ts";
import { GraphView } from "../graph/graph-view.tsx";
import { buildGraph, chunkTypesOf } from "../graph/model.ts";
import { useAction, useRead } from "../hooks.ts";
import { write } from "../requests.ts";
import { linkTo, navigate, useShownRun, type ViewProps } from "../route.ts";
import { LaneColumn } from "./lane.tsx";
import { Outcome } from "./outcome.tsx";
import { StartForm } from "./start-form.tsx";
import { ThoughtForm } from "./thought-form.tsx";

const DEPTH = 30;

export function LiveView({ query, runs }: ViewProps): JSX.Element {
  const run = useShownRun(query.get("run"), runs[0]?.id);
  const [depth, setDepth] = useState(DEPTH);
  const { data: choices, error: noChoices } = useRead("choices", {}, ["refs", "field"]);
  const { data, error } = useRead("lanes", run === undefined ? undefined : { run, depth }, ["live", "refs", "field"]);
  const listed = runs.find(({ id }) => id === data?.run);
  return (
    <main class="live">
      <aside class="side" aria-label="Runs">
        {choices && <StartForm choices={choices} />}
        <Failure error={noChoices} />
        <RunList runs={runs} view="live" chosen={run} />
      </aside>
      <section class="centre" aria-label="Lanes">
        <Failure error={error} />
        {run === undefined && (
          <Empty
            title="Nothing has run yet"
            commands={choices?.fields.slice(0, 1).map((field) => `fieldwork run triad --field ${shellWord(field)}`)}
          >
            Start a run here or in any terminal. The triad looks for conflicts, missing links and open questions. Each
            program gets a lane, and nothing changes until you accept what it proposes.
          </Empty>
        )}
        {data && (
          <>
            <Heading key={data.run} lanes={data} name={listed ? runName(listed) : data.field} />
            <Outcome key={`outcome ${data.run}`} lanes={data} />
            <div class="floor">
              <div class="lanes">
                {data.lanes.map((lane) => (
                  <LaneColumn
                    key={lane.id}
                    lane={lane}
                    run={data.run}
                    canAnswer={!choices?.isBare}
                    onMore={() => setDepth(Math.min(4 * depth, 10_000))}
                  />
                ))}
              </div>
              <Touched lanes={data} />
            </div>
          </>
        )}
        {choices && <ThoughtForm choices={choices} lanes={data} />}
      </section>
    </main>
  );
}

function Heading({ lanes, name }: { lanes: Lanes; name: string }): JSX.Element {
  const { run, question, instruction, pattern, status, model, started, cancellable } = lanes;
  const act = useAction();
  const writes = lanes.lanes.reduce((sum, { total }) => sum + total, 0);
  return (
    <>
      <header class="heading">
        <div>
          <h1>{question ?? instruction ?? name}</h1>
          <p class="faint">
            <span class={`status ${status}`}>{inWords(status)}</span> {pattern && `with the pattern ${pattern} · `}
            {counted(writes, "write")} · {model} · {formatTime(started)} · {run}
          </p>
        </div>
        {cancellable && (
          <button type="button" onClick={() => act.run(() => write("cancel", { run }))}>
            Cancel the run
          </button>
        )}
        {writes > 0 && (status !== "running" || lanes.watch) && (
          <a class="button primary" href={linkTo("review", { run })}>
            Review
          </a>
        )}
      </header>
      <Failure error={act.error} />
    </>
  );
}

/** The part of the field that the run has been writing about. */
function Touched({ lanes: { dots, run } }: { lanes: Lanes }): JSX.Element | null {
  const model = useMemo(() => {
    const known = new Map(dots.map((dot) => [dot.id, dot]));
    const notes = new Set(dots.flatMap(({ id, folder }) => (folder ? [] : id)));
    return buildGraph(known, chunkTypesOf(known), new Set(), notes);
  }, [JSON.stringify(dots)]);
  const open = (chunk: string | undefined): void => {
    if (chunk !== undefined) navigate(linkTo("field", { run, chunk }));
  };
  return <GraphView model={model} onChoose={open} />;
}
