import { plural } from "./plural.ts";

/** What has become of a finding. An `accepted` one has a reason if only a part of it came in. */
export interface Fate {
  state: "accepted" | "left out" | "rejected" | "reverted" | "settled";
  reason?: string;
}

/** The part of a run's summary that lists show. */
export interface RunState {
  status: string;
  here: boolean;
  commits: number;
  cancelled?: boolean;
  settled?: boolean;
  elsewhere?: string;
  taken?: { count: number; of: number };
}

/** Whether a dispatch was ended on purpose: from the canvas, by Ctrl-C, in the queue or by its parent. */
export const wasCancelled = ({ cancelled, reason = "" }: { cancelled?: boolean; reason?: string }): boolean =>
  cancelled === true || /^was (?:cancelled|interrupted)/.test(reason);

/** A run's status as people read it, in the terminal and on the page alike. */
export function statusInWords({ status, here, cancelled, settled, elsewhere }: RunState): string {
  if (settled) return "settled";
  if (status === "accepted" && !here) return elsewhere ? "accepted elsewhere" : "accepted, not in this branch";
  return cancelled && (status === "open" || status === "empty") ? "cancelled" : status;
}

/** "23 findings", or once some were accepted, "17 of 23 taken". */
export const countInWords = ({ commits, taken }: RunState): string =>
  taken ? `${taken.count} of ${taken.of} taken` : plural(commits, "finding");

/** The reason of a finding that the reviewer dropped by name. */
export const LEFT_OUT = "you left it out";

export function fateInWords({ state, reason }: Fate): string {
  if (reason === LEFT_OUT) return "left out by the reviewer";
  return reason ? `${state === "accepted" ? "accepted in part" : state}: ${reason}` : state;
}

const WORDS = new Map([
  ["tension", "conflict"],
  ["binding", "link"],
  ["drift", "stale line"],
  ["unfixed", "stale line"],
  ["instance", "is in"],
  ["relates", "is about"],
  ["parked", "paused"],
  ["discharged", "closed"],
]);

/** What people read for a kind, type or status that JSON and files name otherwise. */
export const inWords = (term: string): string => WORDS.get(term) ?? term;
