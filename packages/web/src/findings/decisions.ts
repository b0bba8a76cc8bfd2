import type { Decision, OpenFinding } from "@fieldwork/findings/finding";
import { useReducer } from "preact/hooks";
import type { Api } from "../api.ts";
import { asRequestError, dismiss, type RequestError } from "../failures.ts";
import { write } from "../requests.ts";

/** A decision of this visit. It has neither a result nor an error while it waits for git. */
export interface Made {
  finding: OpenFinding;
  decision: Decision;
  /** When the list that showed the finding was asked for. */
  asked: number;
  result?: Api["settle"]["output"];
  error?: RequestError;
  isUndoing?: boolean;
  undone?: Api["undo"]["output"];
  /** When the server had carried it out, or undone it. A list that was asked for earlier may not show that. */
  ended?: number;
}

export interface Decisions {
  made: readonly Made[];
  /** Resolves to whether it was carried out. */
  decide(entry: Pick<Made, "finding" | "decision" | "asked">, commit: boolean): Promise<boolean>;
  /** Takes a decision back, and resolves to its finding. */
  undo(entry: Made | undefined): Promise<OpenFinding | undefined>;
}

/** These outlive the view, so that a look at another one loses no result. */
let made: Made[] = [];
let queue: Promise<unknown> = Promise.resolve();

const linesIn = (text: string | null): number => text?.split("\n").length ?? 0;

/** An edit's line is that of the list that was on show, and earlier decisions on that list may have moved it. */
function inPlace({ decision, asked }: Made): Decision {
  if (!("edit" in decision)) return decision;
  const { edit } = decision;
  const shifts = made.map(({ decision: earlier, result, undone, ...each }) =>
    result &&
    !undone &&
    each.asked === asked &&
    "edit" in earlier &&
    earlier.edit.file === edit.file &&
    earlier.edit.line < edit.line
      ? linesIn(earlier.edit.to) - linesIn(earlier.edit.from)
      : 0,
  );
  return { edit: { ...edit, line: shifts.reduce((sum, shift) => sum + shift, edit.line) } };
}

/** Decisions are sent one after the other, so that the next key never waits for a commit. */
export function useDecisions(onChange: () => void): Decisions {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const done = queue.then(work).finally(() => {
      redraw();
      if (queue === done) onChange();
    });
    queue = done;
    redraw();
    return done;
  };
  return {
    made,
    decide(entry: Made, commit) {
      const { id } = entry.finding;
      const failed = made.filter((each) => each.error && each.finding.id === id);
      for (const { error } of failed) if (error) dismiss(error);
      made = [...made.filter((each) => !failed.includes(each)), entry];
      return inTurn(async () => {
        try {
          entry.result = await write("settle", { id, decision: inPlace(entry), commit });
        } catch (error) {
          entry.error = asRequestError(error);
        }
        entry.ended = performance.now();
        return !entry.error;
      });
    },
    undo(entry) {
      if (entry) entry.isUndoing = true;
      return inTurn(async () => {
        if (!entry?.result) return undefined;
        // `write` shows its own failure.
        entry.undone = await write("undo", { undo: entry.result.undo }).catch(() => undefined);
        entry.isUndoing = false;
        if (entry.undone) entry.ended = performance.now();
        return entry.undone && entry.finding;
      });
    },
  };
}

addEventListener("beforeunload", (event) => {
  if (made.some(({ ended }) => ended === undefined)) event.preventDefault();
});
