import type { DeclaredPlacement } from "@fieldwork/client";
import { rounded } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { QUESTION_TYPE } from "../notes/note.ts";
import { extract } from "../text/words.ts";
import { findQuestions, type Question } from "./questions.ts";

/** The id of the question, which is written unless the field has it. A rejected question has none. */
async function ask(client: FieldClient, reading: Reading, question: Question): Promise<string | undefined> {
  const { note, passage, text, score } = question;
  const asked = reading.placed("question").find((p) => p.scope_id === note.id && p.quotes?.[0] === text);
  if (asked) return asked.chunk_id;
  const placements: DeclaredPlacement[] = [
    { scope_id: reading.field, type: "instance" },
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
  const { chunks, skipped } = await client.apply({
    chunks: [{ key: `${note.id}\n${text}`, body: { text }, placements }],
  });
  return skipped === "rejected" ? undefined : chunks[0]?.id;
}

async function placeAnswer(
  client: FieldClient,
  reading: Reading,
  id: string,
  { answer, text }: Question,
): Promise<void> {
  if (!answer || reading.placed("answer").some((p) => p.scope_id === id && p.chunk_id === answer.note.id)) return;
  const placement: DeclaredPlacement = {
    scope_id: id,
    type: "relates",
    kind: "answer",
    why: `It gives the reason: ${extract(answer.text, 160)}.`,
    quotes: [answer.quote, text],
    score: rounded(answer.score),
  };
  await client.apply({ chunks: [{ id: answer.note.id, placements: [placement] }] });
}

/** Asks why of decisions that give no reason. Where another note gives it, that note is placed as the answer. */
export async function questioner(client: FieldClient): Promise<void> {
  for await (const reading of readings(client)) {
    if (!reading.isNew) continue;
    for (const question of await findQuestions(reading.notes, modelsOf(client))) {
      const id = await ask(client, reading, question);
      if (id) await placeAnswer(client, reading, id, question);
    }
  }
}
