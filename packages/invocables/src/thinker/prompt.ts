import { head } from "@fieldwork/text";
import { type Consultation, excerptOf } from "../field/adviser.ts";
import type { Note } from "../notes/note.ts";

export interface TypeChoice {
  id: string;
  name: string;
  text: string;
}

export interface Earlier {
  id: string;
  seq: number;
  type: string;
  text: string;
  isPersons: boolean;
}

/** All that one cycle knows. */
export interface CycleContext {
  cycle: string;
  question: string;
  types: TypeChoice[];
  thoughts: Earlier[];
  notes: Note[];
  /** What it said at its first try, when the field held that already. */
  repeated: string | undefined;
}

const THOUGHTS_READ = 40;
const NOTE_CHARS = 1200;
const TYPE_CHARS = 1000;

const TASK = `You are one cycle of thought in a shared field. Other cycles, and people, add to it at the same time, and nobody directs them.
Read the question and the thoughts so far. Pick the type that the field lacks most now, and think exactly one thought of that type about the question: one to three plain sentences, concrete, and not a repeat. Where a person has added a thought that nobody has taken up, take it up.
Reply with "type", "builds_on": the numbers of the thoughts that yours rests on, if any, and "thought".`;

/**
 * Cycles that start together read the same field. Each is given the types in another order, under its own name, or
 * they would all be served one cached reply.
 */
export function consultationOn(occasion: CycleContext): Consultation {
  const { cycle, question, types, thoughts, notes, repeated } = occasion;
  const turn = (Number(/-(\d+)$/.exec(cycle)?.[1] ?? 1) - 1) % types.length;
  const offered = [...types.slice(turn), ...types.slice(0, turn)];
  const read = thoughts.filter(({ isPersons }, at) => isPersons || at >= thoughts.length - THOUGHTS_READ);
  const menu = offered.map(({ name, text }) => `- ${name}: ${head(text.trim().replace(/\s+/g, " "), TYPE_CHARS)}`);
  return {
    task: `${TASK}\n\nThe types:\n${menu.join("\n")}`,
    data: {
      cycle,
      notes: notes.map((note) => excerptOf(note, NOTE_CHARS)),
      thoughts: read.slice(-2 * THOUGHTS_READ).map(({ seq, type, text, isPersons }) => ({
        number: seq,
        type,
        by: isPersons ? "a person" : "a cycle",
        text: head(text, 4000),
      })),
      said_already: repeated,
      question,
    },
    reply: {
      type: { type: "string", enum: offered.map(({ name }) => name) },
      builds_on: { type: "array", items: { type: "integer" }, maxItems: 4 },
      thought: { type: "string" },
    },
  };
}
