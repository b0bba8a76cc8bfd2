import { type Advice, type Adviser, type Consultation, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";
import type { Dispute } from "./dispute.ts";

const TASK = `Do two statements conflict? They do when both are in force, they concern the same thing, and a team cannot follow both. Different subjects, a special case of a general rule, a rejected option and a decision that says it replaces the other are no conflict.
Reply with "why": one short sentence on how the statements relate, and "conflict": true or false.`;
const SETTING_CHARS = 1200;
/** The score of a tension that only the completion model sees. */
const ADVISED = 0.6;

function consultationOn(sides: { note: Note; statement?: string }[]): Consultation {
  const [first, second] = sides.map(({ note, statement }) =>
    statement ? { note: excerptOf(note, SETTING_CHARS), statement } : { statement: excerptOf(note).text },
  );
  return { task: TASK, data: { first, second }, reply: { why: { type: "string" }, conflict: { type: "boolean" } } };
}

interface Opinion {
  conflict: boolean;
  summary: string;
  /** For a verdict that the local models do not share. */
  score: number;
}

/** A verdict counts only with a reason in the model's own words. */
function opinionIn(advice: Advice | undefined, notes: Note[]): Opinion | undefined {
  const [conflict, summary] = [advice?.reply.conflict === true, sentenceOf(advice?.reply.why, notes)];
  return summary ? { conflict, summary, score: conflict ? ADVISED : 1 - ADVISED } : undefined;
}

export async function adviceOn(a: Note, b: Note, adviser: Adviser): Promise<Opinion | undefined> {
  const [advice] = await adviser([consultationOn([{ note: a }, { note: b }])]);
  return opinionIn(advice, [a, b]);
}

/** Has the model judge both lists. Where it gives no verdict, those `found` locally stand and the `doubtful` do not. */
export async function advised(found: Dispute[], doubtful: Dispute[], adviser: Adviser): Promise<Dispute[]> {
  const disputes = [...found, ...doubtful];
  const advice = await adviser(
    disputes.map(({ claims }) =>
      consultationOn(claims.map(({ note, passage }) => ({ note, statement: passage.text }))),
    ),
  );
  return disputes.flatMap((dispute, at) => {
    const isFound = at < found.length;
    const { claims, score } = dispute;
    const opinion = opinionIn(
      advice[at],
      claims.map(({ note }) => note),
    );
    if (!opinion) return isFound ? dispute : [];
    return opinion.conflict ? { claims, summary: opinion.summary, score: isFound ? score : opinion.score } : [];
  });
}
