import { type Adviser, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";
import { SURE } from "./conflict.ts";

const TASK = `Do two statements conflict? They do when both are in force, they concern the same thing, and a team cannot follow both. Different subjects, a special case of a general rule, a rejected option and a decision that says it replaces the other are no conflict.
Reply with "why": one short sentence on how the statements relate, and "conflict": true or false.`;

/** A verdict counts only with a reason in the model's own words. */
export async function adviceOn(
  a: Note,
  b: Note,
  adviser: Adviser,
): Promise<{ why: string; score: number } | undefined> {
  const [first, second] = [a, b].map((note) => ({ statement: excerptOf(note).text }));
  const [advice] = await adviser([
    { task: TASK, data: { first, second }, reply: { why: { type: "string" }, conflict: { type: "boolean" } } },
  ]);
  const why = sentenceOf(advice?.reply.why, [a, b]);
  return why ? { why: `${why}.`, score: advice?.reply.conflict === true ? SURE : 1 - SURE } : undefined;
}
