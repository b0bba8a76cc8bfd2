import { countInWords, type Fate, fateInWords, LEFT_OUT } from "@fieldwork/core";
import type { PlanSheet, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { JSX } from "preact";
import { Message } from "../components/notices.tsx";
import { RunStatus } from "../components/run-list.tsx";

export function Title({ sheet: { id, summary, run, duration, model } }: { sheet: ReviewSheet }): JSX.Element {
  return (
    <div>
      <h1>
        {summary.replace(/^n/, "N")} in {run.field}
      </h1>
      <p class="faint" title={model}>
        <RunStatus run={run} /> {run.taken && `${countInWords(run)} · `}
        {id} · {run.model} · {duration}
      </p>
    </div>
  );
}

/** The class of a card with this fate. */
export const stateOf = (fate: Fate | undefined): string => (fate && fate.state !== "accepted" ? "dropped" : "");

export function FateMark({ fate }: { fate: Fate }): JSX.Element {
  const tone = fate.reason ? "warning" : fate.state === "accepted" ? "good" : "faint";
  return <span class={`verdict fate ${tone}`}>{fateInWords(fate)}</span>;
}

/** Why a plan would not take a finding, or not all of it. */
export function remarkOn({ outlook }: PlanSheet, number: number): string | undefined {
  const [dropped, inPart] = [outlook?.dropped, outlook?.in_part].map((all) =>
    all?.find((each) => each.number === number),
  );
  if (dropped) return dropped.reason === LEFT_OUT ? undefined : `will be left out: ${dropped.reason}`;
  if (inPart) return `will be taken in part: ${inPart.reason}`;
  return outlook?.culprits.includes(number) ? "would break this branch" : undefined;
}

export function Cautions({ sheet }: { sheet: PlanSheet }): JSX.Element {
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
