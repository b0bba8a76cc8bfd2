import type { ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { JSX } from "preact";
import { Message } from "../components/notices.tsx";

export function Title({ sheet: { id, summary, run, duration, model } }: { sheet: ReviewSheet }): JSX.Element {
  return (
    <div>
      <h1>
        {summary.replace(/^n/, "N")} in {run.field}
      </h1>
      <p class="faint" title={model}>
        <span class={`status ${run.status}`}>{run.status}</span> {id} · {run.model} · {duration}
      </p>
    </div>
  );
}

export function Cautions({ sheet }: { sheet: ReviewSheet }): JSX.Element {
  return (
    <>
      {sheet.cautions.map((text) => (
        <p key={text} class="caution">
          <Message text={text} />
        </p>
      ))}
    </>
  );
}
