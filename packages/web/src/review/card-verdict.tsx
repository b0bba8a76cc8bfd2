import { LEFT_OUT } from "@fieldwork/core";
import type { Card } from "@fieldwork/operations/canvas/review-sheet";
import type { JSX } from "preact";
import { linkTo } from "../route.ts";
import type { Planning } from "./plan.ts";
import { FateMark, remarkOn } from "./summary.tsx";

/** Whether the reviewer can keep or drop a card. One that the plan leaves out anyway is not theirs to keep. */
export function isChoice({ plan: { outlook, fates }, dropped }: Planning, card: Card): boolean {
  const state = fates[card.number]?.state;
  if (state === "accepted") return false;
  if (!card.commit) return state !== "left out";
  // A plan that has it as dropped by name, with no verdict that says so, is older than the reviewer's change of mind.
  const reason = outlook?.dropped.find(({ number }) => number === card.number)?.reason;
  return dropped.includes(card) || reason === undefined || (reason === LEFT_OUT && state !== "left out");
}

interface Props {
  card: Card;
  planning: Planning;
  /** The run awaits a verdict. */
  isOpen: boolean;
  onJudge(isKept: boolean): void;
}

/** What has become of a finding, or what will, with the buttons that decide it. */
export function CardVerdict({ card, planning, isOpen, onJudge }: Props): JSX.Element | null {
  const { plan, dropped } = planning;
  const fate = plan.fates[card.number];
  const isDropped = dropped.includes(card);
  const canChoose = isOpen && isChoice(planning, card);
  if (!canChoose && fate && (!isOpen || fate.state === "accepted" || fate.state === "left out"))
    return <FateMark fate={fate} />;
  if (!isOpen) return null;
  const remark = card.commit ? remarkOn(plan, card.number) : "nothing to commit";
  return (
    <>
      {remark && !isDropped && <span class={`verdict fate ${card.commit ? "warning" : "faint"}`}>{remark}</span>}
      {canChoose && (
        <span class="verdict">
          {card.settledAs && (
            <a class="button small" href={linkTo("findings", { finding: card.settledAs })}>
              Settle
            </a>
          )}
          {[true, false].map((isKept) => (
            <button
              key={isKept}
              type="button"
              class={isKept ? "small keep" : "small drop"}
              aria-pressed={isDropped !== isKept}
              onClick={() => onJudge(isKept)}
            >
              {isKept ? "Keep" : "Drop"}
            </button>
          ))}
        </span>
      )}
    </>
  );
}
