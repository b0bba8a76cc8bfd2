import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { noteIndex } from "../notes/note-index.ts";
import { reworded, type WrittenAnswer, writtenAnswers } from "./advice.ts";
import { reasonIndex } from "./answers.ts";
import { type Asked, answerChunk, answerPlacement, questionChunk } from "./declarations.ts";
import { proposeAbout } from "./homes.ts";
import { findQuestions, type Question } from "./questions.ts";

const RELATED_NOTES = 4;

async function ask(reading: Reading, questions: Question[], written: Map<Question, WrittenAnswer>): Promise<void> {
  const existing = new Map<string, Asked>(
    reading
      .placed("question")
      .map(({ chunk_id: id, scope_id, quotes: [text = "", quote] = [] }) => [`${scope_id}\0${quote}`, { id, text }]),
  );
  const answers = reading.placed("answer");
  for (const question of questions) {
    const known = existing.get(`${question.note.id}\0${question.passage.quote}`);
    const id = known?.id ?? (await proposeAbout(reading, question.note.id, questionChunk(question)));
    if (!id) continue;
    const asked = known ?? { id, text: question.text };
    const given = answers.filter(({ scope_id }) => scope_id === id).map(({ chunk_id }) => chunk_id);
    const [found, composed] = [question.answer, written.get(question)];
    if (found && !given.includes(found.note.id)) await reading.propose(answerPlacement(asked, found));
    if (composed && given.length === 0) await proposeAbout(reading, question.note.id, answerChunk(asked, composed));
  }
}

/**
 * Asks why of decisions that give no reason. Where another note gives it, that note is placed as the answer.
 * Otherwise a completion model may write one from the related notes.
 */
export async function questioner(client: FieldClient): Promise<void> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  const [reasons, related] = [reasonIndex(), noteIndex(RELATED_NOTES)];
  let questions: Question[] = [];
  let written = new Map<Question, WrittenAnswer>();
  for await (const reading of readings(client)) {
    if (reading.isNew) questions = await findQuestions(reading.notes, models, reasons);
    if (reading.isNew && adviser) {
      questions = await reworded(questions, adviser);
      const open = questions.filter(({ answer }) => !answer);
      written = await writtenAnswers(open, related.update(reading.notes.filter(({ retired }) => !retired)), adviser);
    }
    const threshold = await client.threshold("question", LEAST_SCORES.question);
    await ask(
      reading,
      questions.filter(({ score }) => score >= threshold),
      written,
    );
  }
}
