/** The escalation levels of the response to a trip. Each rung includes those before it. */
export const RUNGS = ["record", "stop-line", "park", "summon"] as const;
export type Rung = (typeof RUNGS)[number];
