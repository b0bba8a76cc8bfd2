import { type Adviser, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";

const TASK = `Do two statements conflict? They do when both are in force, they concern the same thing, and a team cannot follow both. Different subjects, a special case of a general rule, a rejected option and a decision that says it replaces the other are no conflict.
Reply with "why": one short sentence on how the statements relate, and "conflict": true or false.`;
/** The score of a tension that only the completion model sees. */
const ADVISED = 0.6;

interface Opinion {
  conflict: boolean;
  summary: string;
  /** For a verdict that the local models do not share. */
  score: number;
}

/** A verdict counts only with a reason in the model's own words. */
export async function adviceOn(a: Note, b: Note, adviser: Adviser): Promise<Opinion | undefined> {
  const [first, second] = [a, b].map((note) => ({ statement: excerptOf(note).text }));
  const [advice] = await adviser([
    { task: TASK, data: { first, second }, reply: { why: { type: "string" }, conflict: { type: "boolean" } } },
  ]);
  const [conflict, summary] = [advice?.reply.conflict === true, sentenceOf(advice?.reply.why, [a, b])];
  return summary ? { conflict, summary, score: conflict ? ADVISED : 1 - ADVISED } : undefined;
}
