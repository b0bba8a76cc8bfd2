import type { JSX } from "preact";
import type { Made } from "./decisions.ts";

interface Props {
  made: Made;
  /** The line that it put in is an open finding. */
  isBack: boolean;
  isLatest: boolean;
  onUndo(): void;
}

/** What a decision has left in git, in git's own words. */
export function Outcome({
  made: { finding, result, isUndoing, undone },
  isBack,
  isLatest,
  onUndo,
}: Props): JSX.Element {
  const saved = result?.commit ? `Committed ${result.commit.slice(0, 7)}` : "Saved, not committed";
  return (
    <p class="outcome" role="status">
      <small>line {finding.line}</small>
      {!result || isUndoing ? (
        <span class="faint">{isUndoing ? "Undoing…" : "Saving…"}</span>
      ) : (
        <span>
          <span class={undone ? "faint" : result.commit ? "good" : "warning"}>
            {result.inLedger ? "Noted in fieldwork/ledger" : saved}
          </span>
          : {result.subject}
          {undone && <strong class="undone"> Undone{undone.commit && ` by ${undone.commit.slice(0, 7)}`}.</strong>}
          {isBack && !undone && <span class="warning"> The line is still stale, and is listed again.</span>}
        </span>
      )}
      {result && !isUndoing && !undone && (
        <button type="button" class={isLatest ? "small" : "small quiet"} onClick={onUndo}>
          {isLatest && <kbd>u</kbd>} Undo
        </button>
      )}
    </p>
  );
}
