import { groupBy, placeOf } from "@fieldwork/core";
import type { JSX } from "preact";
import { counted } from "../format.ts";
import { KINDS } from "./card.tsx";
import type { Made } from "./decisions.ts";
import type { Row } from "./rows.ts";

interface Props {
  open: readonly Row[];
  made: readonly Made[];
  /** How many of `open` have been put off. */
  later: number;
  onShow(row: Row): void;
}

/** What is left and what has been done. A failure stays in sight, since the person has gone on by the time that it is known. */
export function Heading({ open, made, later, onShow }: Props): JSX.Element {
  const kinds = [...groupBy(open, ({ finding }) => finding.kind)].map(([kind, { length }]) =>
    counted(length, KINDS[kind]),
  );
  const saving = made.filter(({ ended }) => ended === undefined).length;
  const settled = made.filter(({ result, undone }) => result && !undone).length;
  const commits = made
    .flatMap(({ result, undone }) => (result?.inLedger ? [] : [result?.commit, undone?.commit]))
    .filter(Boolean).length;
  const summary = [
    kinds.join(", "),
    saving > 0 && `${saving} still to save, so keep this page open`,
    later > 0 && `${later} left for later`,
    settled + commits > 0 && `${settled} settled, with ${counted(commits, "commit")} on your branch`,
  ];
  const failures = made.filter(({ error }) => error);
  const [first] = failures;
  const row = open.find((each) => first && each.made === first);
  return (
    <>
      <header class="heading">
        <div>
          <h1>
            {open.length > 0
              ? `${counted(open.length, "finding")} to decide`
              : saving > 0
                ? "Saving…"
                : "Nothing to decide"}
          </h1>
          <p class="faint">{summary.filter(Boolean).join(" · ")}</p>
        </div>
        {open.length > 1 && (
          <span class="hints faint">
            <kbd>j</kbd> <kbd>k</kbd> move <kbd>J</kbd> next file
          </span>
        )}
      </header>
      {first && (
        <p class="failure" role="alert">
          {counted(failures.length, "decision")} failed, and changed nothing.{" "}
          {row ? (
            <button type="button" class="small" onClick={() => onShow(row)}>
              Show
            </button>
          ) : (
            `The finding at ${placeOf(first.finding)} had changed, and is no longer open as it was.`
          )}
        </p>
      )}
    </>
  );
}
