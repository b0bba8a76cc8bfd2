import type { TermIndex } from "@fieldwork/text";
import { capFor } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { memoised } from "../memo.ts";
import { type Note, topicOf } from "../notes/note.ts";
import type { Ruling } from "../notes/rulings.ts";
import { type Answer, answersTo, type Reason, reasonIndex } from "./answers.ts";
import { bareDecisionIn, isPick } from "./decisions.ts";
import { whyQuestion } from "./wording.ts";

export interface Question extends Ruling {
  /** Names the question whatever a model makes of its text, so that no rewording asks it twice. */
  key: string;
  text: string;
  answer: Answer | undefined;
}

const textOf = memoised(({ note, passage }: Ruling): string => {
  const question = whyQuestion(passage.text, note.text);
  // "Why option 2?" says nothing away from its note.
  return isPick(passage.text) && note.title ? `${topicOf(note)}: w${question.slice(1)}` : question;
});

/** The questions that the notes leave open, plainest decision first, with the answers that other notes hold. */
export async function findQuestions(
  notes: Note[],
  models: ModelClient,
  index: TermIndex<Reason> = reasonIndex(),
): Promise<Question[]> {
  const decisions = notes
    .flatMap((note) => bareDecisionIn(note) ?? [])
    .sort((a, b) => b.score - a.score)
    .slice(0, capFor(notes.length, 2));
  const answers = await answersTo(decisions, notes, models, index);
  return decisions.map((decision) => {
    const text = textOf(decision);
    return { ...decision, key: `${decision.note.id}\n${text}`, text, answer: answers.get(decision) };
  });
}
