import type { ShownTrip } from "@fieldwork/safety/trips/list";
import type { JSX } from "preact";
import { Markdown } from "../components/markdown.tsx";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { DecisionRows } from "./decisions.tsx";

/** Plain words for a report's headings and rows. A report never changes, so they are added as it is shown. */
const PLAIN = new Map([
  ["Invariant", "the rule that was broken"],
  ["Frozen state", "how things stood"],
  ["Response", "what was done at once"],
  ["Origin", "real, or a drill"],
  ["Subject", "what was checked"],
  ["Revision", "your commit at the time"],
  ["Occurrence", "where it happened"],
  ["Cutoff", "when"],
  ["Producer", "what noticed it"],
  ["Consumer", "what it holds back"],
  ["Snapshot commit", "a copy of the files"],
]);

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

const inPlainWords = (report: string): string =>
  report
    .replace(/^---\n.*?\n---\n/s, "")
    .replace(/(?<=^## ).+|(?<=^\| )[\w ]+(?= \|)/gm, (term) =>
      PLAIN.has(term) ? `${term} (${PLAIN.get(term)})` : term,
    );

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
