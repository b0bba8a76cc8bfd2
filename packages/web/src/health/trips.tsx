import type { Health } from "@fieldwork/canvas/health";
import type { JSX } from "preact";
import { Markdown } from "../components/markdown.tsx";
import { Failure, Message } from "../components/notices.tsx";
import { counted, formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { Panel } from "./panel.tsx";

export function Trips({ health: { trips }, chosen }: { health: Health; chosen: string | null }): JSX.Element {
  const openFirst = trips.toSorted((a, b) => Number(b.status === "open") - Number(a.status === "open"));
  return (
    <Panel
      title="Trips"
      count={trips.length}
      empty="Nothing has tripped. `fieldwork wires drill livelock` shows what a trip looks like."
    >
      {openFirst.map(({ id, wire, message, status, closed, origin, counts, at, effects }) => (
        <a
          key={id}
          class="entry"
          href={linkTo("health", { trip: id })}
          aria-current={id === chosen ? "true" : undefined}
        >
          <header>
            <strong>{wire}</strong>
            <span class={`status ${counts ? "failed" : status === "open" ? "" : "completed"}`}>{closed ?? status}</span>
            {origin === "induced" && <span class="tag">induced</span>}
            {origin === "genuine" && status === "open" && !counts && <span class="tag">another clone's</span>}
            <small>{formatTime(at)}</small>
          </header>
          <p>{message}</p>
          {counts && <p class="faint">{effects.join(" ")}</p>}
        </a>
      ))}
    </Panel>
  );
}

function DecisionRows({ decisions }: Pick<Health, "decisions">): JSX.Element {
  return (
    <>
      {decisions.map(({ run, decision, base, effective, confidence, factors, mode, saturated }, at) => (
        <div key={at} class="entry">
          <header>
            <strong>{decision}</strong>
            <span>{mode === "held" ? "held" : `${base} → ${effective}`}</span>
            {saturated && <span class="tag">at its limit</span>}
            <small>
              <a href={linkTo("live", { run })}>{run}</a>
            </small>
          </header>
          <p class="faint">
            Confidence was {confidence}, with {counted(factors.length, "open trip")}.
          </p>
        </div>
      ))}
    </>
  );
}

export function Decisions({ health: { decisions } }: { health: Health }): JSX.Element {
  return (
    <Panel
      title="What confidence changed"
      count={decisions.length}
      empty="Nothing so far. Low confidence runs fewer dispatches at once, raises thresholds and holds unattended accepts."
    >
      <DecisionRows decisions={decisions} />
    </Panel>
  );
}

export function TripPanel({ id }: { id: string }): JSX.Element {
  const { data, error } = useRead("trip", { id }, ["refs"]);
  return (
    <aside class="reader" aria-label="Frozen report">
      <header>
        <span class="path">{data?.trip.report ?? id}</span>
        <a class="close" href={linkTo("health")} aria-label="Close">
          ×
        </a>
      </header>
      <Failure error={error} />
      {data && (
        <>
          {data.next.length > 0 && (
            <details class="caution ways">
              <summary>What you can do about it</summary>
              {data.next.map((way) => (
                <p key={way}>
                  <Message text={way.replace(/(?<=: )fieldwork .*/, "`$&`")} />
                </p>
              ))}
            </details>
          )}
          <Markdown text={data.text.replace(/^---\n.*?\n---\n/s, "")} />
          {data.decisions.length > 0 && <h2>What it changed</h2>}
          <DecisionRows decisions={data.decisions} />
          {data.entries.length > 0 && <h2>Since then</h2>}
          <ol class="history">
            {data.entries.map(({ record, by, at, text }) => (
              <li key={`${at} ${record}`}>
                <strong>{record}</strong> {by}, {formatTime(at)}
                <p>{text}</p>
              </li>
            ))}
          </ol>
        </>
      )}
    </aside>
  );
}
