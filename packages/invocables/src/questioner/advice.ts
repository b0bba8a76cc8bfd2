import { type Adviser, type Consultation, excerptOf, lineOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";
import type { TermIndex } from "../text/term-index.ts";
import { termsOf } from "../text/words.ts";
import type { Question } from "./questions.ts";

/** An answer in a model's words. */
export interface WrittenAnswer {
  text: string;
  model: string;
  sources: Note[];
}

const ASKING = `A note states a decision. Does the note say why that was decided?
Reply with "reason_in_note": the reason as the note gives it, or "" if it gives none; "explained": true only if it gives one; and "question": one short question that starts with "Why", names what was decided, and can be understood without the note.`;
const ANSWERING = `Answer the question from the numbered notes alone. Use nothing else that you know, and do not guess.
Reply with "supported": true only if the notes state the reason that is asked for; "sources": the numbers of the notes that state it; and "answer": that reason in one or two sentences, or "".`;
const ASKED_NOTE_CHARS = 6000;
const LEAST_SIMILARITY = 0.1;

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
    return reply.explained === true ? [] : { ...question, text: /\S .*[?？]$/.test(text) ? text : question.text };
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

/** Has the model answer each question from the notes nearest to it. A reply that cites none of them is no answer. */
export async function writtenAnswers(
  questions: Question[],
  index: TermIndex<Note>,
  adviser: Adviser,
): Promise<Map<Question, WrittenAnswer>> {
  const cases = questions
    .map((question) => {
      const query = index.vector(termsOf(`${question.note.title} ${question.passage.text}`));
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
      return supported === true && text && sources.length > 0 ? [[question, { text, model, sources }] as const] : [];
    }),
  );
}
