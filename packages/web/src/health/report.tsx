import { inPlainWords } from "@fieldwork/core";
import type { ShownTrip } from "@fieldwork/safety/trips/list";
import type { JSX } from "preact";
import { Markdown } from "../components/markdown.tsx";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { DecisionRows } from "./decisions.tsx";

const STEPS: Record<ShownTrip["entries"][number]["record"], string> = {
  discharged: "Closed as mended",
  "discharge-failed": "Not shown to be mended",
  overruled: "Ruled a false alarm",
  answered: "Explained",
  resumed: "Work resumed",
  cancelled: "Work ended",
  dismissed: "Reminder turned off",
  "rung-failed": "Part of the response failed",
  decided: "Bore on a decision",
};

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
                <strong>{STEPS[record]}</strong>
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
