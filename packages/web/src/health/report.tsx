import { inPlainWords, TRIP_STEPS } from "@fieldwork/core";
import type { JSX } from "preact";
import { Markdown } from "../components/markdown.tsx";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { DecisionRows } from "./decisions.tsx";

export function TripReport({ id }: { id: string }): JSX.Element {
  const { data, error } = useRead("trip", { id }, ["refs"]);
  return (
    <aside class="reader" aria-label="Full report">
      <header>
        <span class="path">{id}</span>
        <a class="close" href={linkTo("health")} aria-label="Close">
          ×
        </a>
      </header>
      <Failure error={error} />
      {data && (
        <>
          <Markdown text={inPlainWords(data.text)} />
          {data.decisions.length > 0 && <h2>What it changed</h2>}
          <DecisionRows decisions={data.decisions} />
          {data.entries.length > 0 && <h2>Since then</h2>}
          {data.entries.map(({ record, by, at, text }) => (
            <div key={`${at} ${record}`} class="entry">
              <header>
                <strong>{TRIP_STEPS[record]}</strong>
                <small>
                  {by}, {formatTime(at)}
                </small>
              </header>
              <p>{text}</p>
            </div>
          ))}
        </>
      )}
    </aside>
  );
}
