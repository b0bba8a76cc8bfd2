import type { Lanes } from "@fieldwork/canvas/lanes";
import type { JSX } from "preact";
import { Failure, Message } from "../components/notices.tsx";
import { useAction } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { write } from "../requests.ts";
import { linkTo, navigate } from "../route.ts";

/** What the run's terminal says below its table: its notices, why it failed, its trips, and what it asks. */
export function Outcome({ lanes: { run, causes, notices, trips = [], asks } }: { lanes: Lanes }): JSX.Element {
  return (
    <section class="run-outcome" aria-label="Outcome">
      {[...new Set(notices)].map((notice) => (
        <p key={notice} class="caution">
          <Message text={notice} />
        </p>
      ))}
      {causes.map(({ invocable, reason, log }, at) => (
        <div key={at} class="failure" role="alert">
          <strong>
            {invocable} {reason}.
          </strong>{" "}
          {log === undefined && "This clone does not have what it printed."}
          {log === "" && "It printed no error."}
          {log && <pre>{log}</pre>}
        </div>
      ))}
      {trips.map((trip) => (
        <p key={trip} class="caution">
          It tripped a safety check. <a href={linkTo("health", { trip })}>See what to do about it</a>
        </p>
      ))}
      {asks && <Clarification run={run} question={asks} />}
    </section>
  );
}

function Clarification({ run, question }: { run: string; question: string }): JSX.Element {
  const [text, keep] = useKept(`clarification ${run}`);
  const act = useAction();
  const send = async (): Promise<void> => {
    const next = await write("clarify", { run, text });
    keep("");
    navigate(linkTo("live", next));
  };
  return (
    <form class="caution" onSubmit={act.submit(send)}>
      <p>
        <strong>It needs to know:</strong> {question}
      </p>
      <textarea
        aria-label="Your answer"
        rows={2}
        required
        value={text}
        onInput={(event) => keep(event.currentTarget.value)}
      />
      <button type="submit" aria-disabled={act.busy}>
        {act.busy ? "Starting…" : "Run it again with this answer"}
      </button>
      <Failure error={act.error} />
    </form>
  );
}
