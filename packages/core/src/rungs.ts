/** The escalation levels of the response to a trip. Each rung includes those before it. */
export const RUNGS = ["record", "stop-line", "park", "summon"] as const;
export type Rung = (typeof RUNGS)[number];

/** What a trip does at each rung. */
export const RUNG_EFFECTS: Record<Rung, string> = {
  record: "it is only recorded",
  "stop-line": "the work concerned is blocked",
  park: "the work concerned is blocked, and a runaway program is stopped",
  summon: "the work concerned is blocked, a runaway program is stopped, and you are alerted if you have set that up",
};
