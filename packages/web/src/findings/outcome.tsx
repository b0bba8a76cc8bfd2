import type { JSX } from "preact";
import type { Made } from "./decisions.ts";

/** What a decision has left in git, in git's own words. */
export function Outcome({
  made: { finding, result, isUndoing },
  onUndo,
}: {
  made: Made;
  onUndo?(): void;
}): JSX.Element {
  return (
    <p class="outcome" role="status">
      <small>line {finding.line}</small>
      {!result || isUndoing ? (
        <span class="faint">{isUndoing ? "Undoing…" : "Saving…"}</span>
      ) : (
        <span>
          <span class={result.commit ? "good" : "warning"}>
            {result.inLedger
              ? "Noted, with no commit on your branch"
              : result.commit
                ? `Committed ${result.commit.slice(0, 7)}`
                : "Saved, not committed"}
          </span>
          : {result.subject}
        </span>
      )}
      {onUndo && result && !isUndoing && (
        <button type="button" class="small" onClick={onUndo}>
          <kbd>u</kbd> Undo
        </button>
      )}
    </p>
  );
}
