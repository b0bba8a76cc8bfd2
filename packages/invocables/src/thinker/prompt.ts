import { head } from "@fieldwork/text";
import { GAP } from "../executor/excerpts.ts";
import type { Consultation } from "../field/adviser.ts";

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
  notes: { title: string; text: string }[];
  /** What it said at its first try, when the field held that already. */
  repeated: string | undefined;
}

const THOUGHTS_READ = 40;
const TYPE_CHARS = 1000;

const TASK = `You are one cycle of thought in a shared field. Other cycles, and people, add to it at the same time, and nobody directs them.
Read the question and the thoughts so far. Pick the type that the field lacks most now, and think exactly one thought of that type about the question: one to three plain sentences, concrete, and not a repeat. Where a person has added a thought that nobody has taken up, take it up.
The notes are passages of the team's documents, with ${GAP} for what is left out, so what they do not show may still be written somewhere. Name the note that a claim rests on. Later cycles are shown the passages that share your thought's words.
Other cycles may be reading the same as you: where several would do, start from the note and the type that are listed first.
Somebody is waiting for an answer. Once the thoughts are enough for one and none gives it, give it. After that, test it.
Reply with "type", "builds_on": the numbers of the thoughts that yours rests on, if any, and "thought".`;

/**
 * Cycles that start together read the same field. Each is given the types and the notes in another order, under its own
 * name, or they would all think one thought.
 */
export function consultationOn(occasion: CycleContext): Consultation {
  const { cycle, question, types, thoughts, notes, repeated } = occasion;
  const turn = Number(/-(\d+)$/.exec(cycle)?.[1] ?? 1) - 1;
  const rotated = <T>(list: T[]): T[] => [...list.slice(turn % list.length), ...list.slice(0, turn % list.length)];
  const offered = rotated(types);
  const read = thoughts.filter(({ isPersons }, at) => isPersons || at >= thoughts.length - THOUGHTS_READ);
  const menu = offered.map(({ name, text }) => `- ${name}: ${head(text.trim().replace(/\s+/g, " "), TYPE_CHARS)}`);
  return {
    task: `${TASK}\n\nThe types:\n${menu.join("\n")}`,
    data: {
      cycle,
      notes: rotated(notes),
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
