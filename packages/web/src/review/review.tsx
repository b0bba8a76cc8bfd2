import type { ListedRun } from "@fieldwork/canvas/run-list";
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Empty, Failure } from "../components/notices.tsx";
import { isWaiting, RunList, runName } from "../components/run-list.tsx";
import { useLoaded, useRead } from "../hooks.ts";
import { read } from "../requests.ts";
import { linkTo, navigate, replaceQuery, type ViewProps } from "../route.ts";
import { Comparison } from "./comparison.tsx";
import { RunReview } from "./run-review.tsx";

export function ReviewView({ query, runs }: ViewProps): JSX.Element {
  const [run, against] = [query.get("run") ?? undefined, query.get("against") ?? undefined];
  // The run is fixed in the address, so that one which starts meanwhile cannot replace it in mid-review.
  const first = (runs.find(isWaiting) ?? runs[0])?.id;
  useLayoutEffect(() => {
    if (run === undefined && first) replaceQuery({ run: first });
  }, [run, first]);
  const others = runs.filter(({ id }) => id !== run);
  return (
    <main class="review">
      <aside class="side" aria-label="Runs">
        {others.length > 0 && run && (
          <select
            aria-label="Compare with"
            value={against ?? ""}
            onChange={(event) => navigate(linkTo("review", { run, against: event.currentTarget.value }))}
          >
            <option value="">{against ? "Stop comparing" : "Compare with…"}</option>
            {others.map((each) => (
              <option key={each.id} value={each.id}>
                {runName(each)} ({each.id.slice(-6)})
              </option>
            ))}
          </select>
        )}
        <RunList runs={runs} view="review" chosen={run} />
      </aside>
      <section class="centre" aria-label="Findings">
        {run === undefined ? (
          <NothingToReview />
        ) : against ? (
          <Comparison a={run} b={against} runs={runs} isWide={query.has("wide")} />
        ) : (
          <Findings key={run} run={run} listed={runs.find(({ id }) => id === run)} query={query} />
        )}
      </section>
    </main>
  );
}

function NothingToReview(): JSX.Element | null {
  const { data, error } = useRead("hasFields", {}, ["field"]);
  if (!data) return <Failure error={error} />;
  return data.hasFields ? (
    <Empty title="Nothing to review" commands={["fieldwork drift --fix", "fieldwork run triad"]}>
      What a run finds waits here until you accept it. <a href={linkTo("live")}>Start one</a>, or type one of these:
    </Empty>
  ) : (
    <Empty title="Nothing to review" commands={["fieldwork drift --fix"]}>
      Fixes for the stale lines in this repository's docs wait here until you accept them. To have them made, type:
    </Empty>
  );
}

function Findings({ run, listed, query }: { run: string; listed?: ListedRun; query: URLSearchParams }): JSX.Element {
  // Showing a review records what was seen. So it is fetched again only when the reviewer asks, or when a run that
  // could not be judged yet has ended.
  const [showing, setShowing] = useState(0);
  const load = async () => ({ sheet: await read("review", { run }), commits: listed?.commits });
  const { data, error } = useLoaded(`${showing} ${listed?.status === "running" && !listed.watch}`, load, []);
  const sheet = data?.sheet;
  // A name such as `last` comes to mean another run.
  useLayoutEffect(() => {
    if (sheet && sheet.id !== run) replaceQuery({ run: sheet.id });
  }, [sheet?.id]);
  const showAgain = (): void => setShowing(showing + 1);
  if (sheet?.id !== run) return error ? <Failure error={error} /> : <p class="faint loading">Reading the run…</p>;
  const hasGrown = listed?.status === "running" && listed.commits !== (data?.commits ?? sheet.run.commits);
  return <RunReview sheet={sheet} query={query} hasGrown={hasGrown} showAgain={showAgain} />;
}
