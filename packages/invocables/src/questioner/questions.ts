import { capFor } from "../field/findings.ts";
import type { Models } from "../field/models.ts";
import type { Note } from "../notes/note.ts";
import { type Answer, answersTo } from "./answers.ts";
import { bareDecisionIn, type Decision } from "./decisions.ts";
import { whyQuestion } from "./wording.ts";

export interface Question extends Decision {
  text: string;
  answer: Answer | undefined;
}

/** The questions that the notes leave open, plainest decision first, with the answers that other notes hold. */
export async function findQuestions(notes: Note[], models: Models): Promise<Question[]> {
  const decisions = notes
    .flatMap((note) => bareDecisionIn(note) ?? [])
    .sort((a, b) => b.score - a.score)
    .slice(0, capFor(notes.length, 2));
  const answers = await answersTo(decisions, notes, models);
  return decisions.map((decision) => ({
    ...decision,
    text: whyQuestion(decision.passage.text, decision.note.text),
    answer: answers.get(decision),
  }));
}
