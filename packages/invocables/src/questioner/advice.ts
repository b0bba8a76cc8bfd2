import { type TermIndex, termsOf } from "@fieldwork/text";
import { type Adviser, type Consultation, excerptOf, lineOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";
import type { Question } from "./questions.ts";

/** An answer in a model's words. */
export interface WrittenAnswer {
  text: string;
  model: string;
  sources: Note[];
}

const ASKING = `A note states a decision. Does the note say why that was decided?
Reply with "reason_in_note": the words of the note that give the reason, copied exactly, or "" if it gives none; "explained": true only if it gives one; and "question": one short question that starts with "Why", names what was decided, and can be understood without the note.`;
const ANSWERING = `Answer the question from the numbered notes alone. Use nothing else that you know, and do not guess.
Reply with "supported": true only if the notes state the reason that is asked for; "sources": the numbers of the notes that state it; and "answer": that reason in one or two sentences, or "".`;
const ASKED_NOTE_CHARS = 6000;
const QUOTED = 0.8;
const GROUNDED = 0.5;
const LEAST_SIMILARITY = 0.1;

/** The share of the terms of `text` that `source` has too. */
function groundingOf(text: string, source: string): number {
  const [terms, known] = [termsOf(text), new Set(termsOf(source))];
  return terms.filter((term) => known.has(term)).length / Math.max(1, terms.length);
}

/** A model that calls a decision explained must point at words of the note, and at more than the decision. */
function isReasonIn({ note, passage }: Question, reason: string): boolean {
  return groundingOf(reason, note.text) >= QUOTED && groundingOf(reason, `${note.label} ${passage.text}`) < 1;
}

/** Drops the questions that the model finds answered in their own note, and takes its wording for the rest. */
export async function reworded(questions: Question[], adviser: Adviser): Promise<Question[]> {
  const advice = await adviser(
    questions.map(({ note, passage }) => ({
      task: ASKING,
      data: { note: excerptOf(note, ASKED_NOTE_CHARS), decision: passage.text },
      reply: { reason_in_note: { type: "string" }, explained: { type: "boolean" }, question: { type: "string" } },
    })),
  );
  return questions.flatMap((question, at) => {
    const reply = advice[at]?.reply ?? {};
    const text = lineOf(reply.question);
    if (reply.explained === true && isReasonIn(question, lineOf(reply.reason_in_note))) return [];
    const isApt = /^Why .*\?$/.test(text) && termsOf(text).some((term) => termsOf(question.text).includes(term));
    return isApt ? { ...question, text } : question;
  });
}

function consultationOn({ text, passage }: Question, related: Note[]): Consultation {
  const notes = related.map((note, at) => ({ number: at + 1, ...excerptOf(note) }));
  return {
    task: ANSWERING,
    data: { notes, decision: passage.text, question: text },
    reply: {
      supported: { type: "boolean" },
      sources: { type: "array", items: { type: "integer", enum: notes.map(({ number }) => number) } },
      answer: { type: "string" },
    },
  };
}

/** Has the model answer each question from the notes nearest to it. A reply must cite some, and draw on them. */
export async function writtenAnswers(
  questions: Question[],
  index: TermIndex<Note>,
  adviser: Adviser,
): Promise<Map<Question, WrittenAnswer>> {
  const cases = questions
    .map((question) => {
      const query = termsOf(`${question.note.title} ${question.passage.text}`);
      const near = index.nearest(query, question.note).filter(({ similarity }) => similarity >= LEAST_SIMILARITY);
      // In the order of their ids, so that an edit elsewhere seldom changes the prompt.
      return { question, related: near.map(({ doc }) => doc).sort((a, b) => (a.id < b.id ? -1 : 1)) };
    })
    .filter(({ related }) => related.length > 0);
  const advice = await adviser(cases.map(({ question, related }) => consultationOn(question, related)));
  return new Map(
    cases.flatMap(({ question, related }, at) => {
      const { model = "", reply: { supported, sources: cited, answer } = {} } = advice[at] ?? {};
      const sources = related.filter((_, i) => Array.isArray(cited) && cited.includes(i + 1));
      const text = lineOf(answer, 600);
      const isGrounded = groundingOf(text, sources.map((note) => note.text).join("\n")) >= GROUNDED;
      const isNews = groundingOf(text, question.passage.text) < 1;
      return supported === true && isGrounded && isNews ? [[question, { text, model, sources }] as const] : [];
    }),
  );
}
