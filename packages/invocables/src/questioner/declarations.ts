import type { DeclaredChunk, DeclaredPlacement } from "@fieldwork/client";
import { extract } from "@fieldwork/text";
import { rounded } from "../field/findings.ts";
import { ANSWER_TYPE, QUESTION_TYPE } from "../notes/note.ts";
import type { WrittenAnswer } from "./advice.ts";
import type { Answer } from "./answers.ts";
import type { Question } from "./questions.ts";

/** A question as the field has it. Its wording may be that of an earlier run. */
export interface Asked {
  id: string;
  text: string;
}

export function questionChunk({ key, note, passage, text, score }: Question): DeclaredChunk {
  const placements: DeclaredPlacement[] = [
    { scope_id: QUESTION_TYPE, type: "instance" },
    {
      scope_id: note.id,
      type: "relates",
      kind: "question",
      why: `The note says ${extract(passage.text)} and gives no reason.`,
      quotes: [text, passage.quote],
      score: rounded(score),
    },
  ];
  return { key, body: { text }, placements };
}

export function answerPlacement(asked: Asked, { note, text, quote, score }: Answer): DeclaredChunk {
  const placement: DeclaredPlacement = {
    scope_id: asked.id,
    type: "relates",
    kind: "answer",
    why: `It gives the reason: ${extract(text, 160)}.`,
    quotes: [quote, asked.text],
    score: rounded(score),
  };
  return { id: note.id, placements: [placement] };
}

/** It is placed on its sources, so that an edit to one of them withdraws it. */
export function answerChunk(asked: Asked, { text, model, sources }: WrittenAnswer): DeclaredChunk {
  const credit = `Written by a model (${model}) from ${sources.map(({ id }) => id).join(", ")}.`;
  const placements: DeclaredPlacement[] = [
    { scope_id: ANSWER_TYPE, type: "instance" },
    {
      scope_id: asked.id,
      type: "relates",
      kind: "answer",
      why: "No note gives the reason, so a model wrote one.",
      quotes: [text, asked.text],
    },
    ...sources.map(({ id }): DeclaredPlacement => ({ scope_id: id, type: "relates", kind: "source" })),
  ];
  return { key: `answer\n${asked.id}`, body: { text: `${text}\n\n${credit}`, model }, placements };
}
