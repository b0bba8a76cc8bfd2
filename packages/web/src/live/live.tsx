import type { Lanes } from "@fieldwork/operations/canvas/lanes";
import type { ListedRun } from "@fieldwork/operations/canvas/overview";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { figureOf, typingOf } from "../graph/figure.ts";
import { Stage } from "../graph/stage.tsx";
import { useAct, useRead } from "../hooks.ts";
import { Empty, Failure } from "../parts/notices.tsx";
import { RunList, runName } from "../parts/run-list.tsx";
import { go, linkTo } from "../route.ts";
import { write } from "../server.ts";
import type { Theme } from "../theme.ts";
import { counted, when } from "../words.ts";
import { Composer } from "./composer.tsx";
import { LaneColumn } from "./lane.tsx";
import { Starter } from "./starter.tsx";

const DEPTH = 30;

export function LiveView({
  query,
  runs,
  theme,
}: {
  query: URLSearchParams;
  runs: ListedRun[];
  theme: Theme;
}): JSX.Element {
  // With no run in the address, the view follows whichever started last.
  const run = query.get("run") ?? runs[0]?.id;
  const [depth, setDepth] = useState(DEPTH);
  const { data: choices, error: noChoices } = useRead("choices", {}, ["refs", "field"]);
  const { data, error } = useRead("lanes", run === undefined ? undefined : { run, depth }, ["live", "refs", "field"]);
  const listed = runs.find(({ id }) => id === data?.run);
  return (
    <main class="live">
      <aside class="side" aria-label="Runs">
        {choices && <Starter choices={choices} />}
        <Failure error={noChoices} />
        <RunList runs={runs} view="live" chosen={run} />
      </aside>
      <section class="centre" aria-label="Lanes">
        <Failure error={error} />
        {run === undefined && (
          <Empty title="Nothing has run yet" commands={["fieldwork run triad --field <field>"]}>
            Start a run here or in any terminal. Each of its dispatches gets a lane, which fills as it writes.
          </Empty>
        )}
        {data && (
          <>
            <Heading key={data.run} lanes={data} name={listed ? runName(listed) : data.field} />
            <div class="floor">
              <div class="lanes">
                {data.lanes.map((lane) => (
                  <LaneColumn
                    key={lane.id}
                    lane={lane}
                    run={data.run}
                    onMore={() => setDepth(Math.min(4 * depth, 10_000))}
                  />
                ))}
              </div>
              <Touched lanes={data} theme={theme} />
            </div>
          </>
        )}
        {choices && <Composer choices={choices} lanes={data} />}
      </section>
    </main>
  );
}

function Heading({ lanes, name }: { lanes: Lanes; name: string }): JSX.Element {
  const { run, question, status, model, started, cancellable } = lanes;
  const act = useAct();
  const writes = lanes.lanes.reduce((sum, { total }) => sum + total, 0);
  return (
    <>
      <header class="heading">
        <div>
          <h1>{question ?? name}</h1>
          <p class="faint">
            <span class={`status ${status}`}>{status}</span> {counted(writes, "write")} · {model} · {when(started)} ·{" "}
            {run}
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
function Touched({ lanes: { dots, run }, theme }: { lanes: Lanes; theme: Theme }): JSX.Element | null {
  const figure = useMemo(() => {
    const known = new Map(dots.map((dot) => [dot.id, dot]));
    const notes = new Set(dots.flatMap(({ id, folder }) => (folder ? [] : id)));
    return figureOf(known, typingOf(known), new Set(), notes);
  }, [JSON.stringify(dots)]);
  const open = (chunk: string | undefined): void => {
    if (chunk !== undefined) go(linkTo("field", { run, chunk }));
  };
  return <Stage figure={figure} theme={theme} onChoose={open} />;
}
