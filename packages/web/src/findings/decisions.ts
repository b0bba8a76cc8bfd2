import type { Decision, OpenFinding } from "@fieldwork/findings/finding";
import { useReducer } from "preact/hooks";
import type { Api } from "../api.ts";
import { asRequestError, dismiss, type RequestError } from "../failures.ts";
import { write } from "../requests.ts";

/** A decision of this visit. It has neither a result nor an error while it waits for git. */
export interface Made {
  finding: OpenFinding;
  result?: Api["settle"]["output"];
  error?: RequestError;
  isUndoing?: boolean;
  /** When the server had carried it out. A list that was asked for earlier may still hold its finding. */
  ended?: number;
}

export interface Decisions {
  made: readonly Made[];
  decide(finding: OpenFinding, decision: Decision, commit: boolean): Promise<boolean>;
  /** Takes back the latest decision, and resolves to its finding. */
  undo(): Promise<OpenFinding | undefined>;
}

/** These outlive the view, so that a look at another one loses no result. */
let made: Made[] = [];
let queue: Promise<unknown> = Promise.resolve();

export const isSame = (a: OpenFinding, b: OpenFinding): boolean => a.id === b.id && a.line === b.line;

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
    decide(finding, decision, commit) {
      const entry: Made = { finding };
      const failed = made.filter((each) => each.error && isSame(each.finding, finding));
      for (const { error } of failed) if (error) dismiss(error);
      made = [...made.filter((each) => !failed.includes(each)), entry];
      return inTurn(async () => {
        try {
          entry.result = await write("settle", { id: finding.id, decision, commit });
        } catch (error) {
          entry.error = asRequestError(error);
        }
        entry.ended = performance.now();
        return !entry.error;
      });
    },
    undo() {
      const entry = made.findLast(({ error, isUndoing }) => !error && !isUndoing);
      if (entry) entry.isUndoing = true;
      return inTurn(async () => {
        if (!entry?.result) return undefined;
        // `write` shows its own failure.
        const undone = await write("undo", { undo: entry.result.undo }).catch(() => undefined);
        entry.isUndoing = false;
        if (undone) made = made.filter((each) => each !== entry);
        return undone && entry.finding;
      });
    },
  };
}

addEventListener("beforeunload", (event) => {
  if (made.some(({ ended }) => ended === undefined)) event.preventDefault();
});
