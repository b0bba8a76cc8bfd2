import { DRIFT, inWords } from "@fieldwork/core";

const DIRECTED = new Map([
  ["link", ["links to", "linked from"]],
  ["question", ["asks about", "question"]],
  ["answer", ["answers", "answer"]],
  ["follows", ["builds on", "built on by"]],
  ["relates", ["is about", "related"]],
  ["instance", ["is in", "member"]],
  [DRIFT, ["marks a stale line in", "stale line"]],
]);

/** Names a placement from the side of its chunk (`isOwn`), or else of its scope. */
export function relationOf({ type, kind }: { type: string; kind?: string }, isOwn: boolean): string {
  return DIRECTED.get(kind ?? type)?.[isOwn ? 0 : 1] ?? inWords(kind ?? type);
}
