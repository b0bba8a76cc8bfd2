import type { Spec } from "./chunk.ts";
import type { Entry } from "./record.ts";

/** Each text goes into a thinking cycle's prompt, so it is worded as an instruction. */
const THOUGHT_TYPES: Record<string, string> = {
  gradient:
    "Sets up a difference for others to follow. Name two things that are taken for one, and say how they differ.",
  binding: "Joins two earlier thoughts. Say what they share that neither says alone.",
  integration: "Makes one whole of several earlier thoughts. Say what they come to together, and add nothing new.",
  competence: "Makes the field ready for something it cannot take in yet. Say what must be known or possible first.",
  rewriting: "Changes the frame. Name what the earlier thoughts take for granted, and put the question without it.",
  threshold: "Marks where a little more becomes something else. Say where that point lies, and what changes there.",
  "trail-laying": "Leaves a lead for a later reader. Say where to look next and why, and do not go there.",
  relay: "Hands a finding on. State it so that somebody who has read nothing else can use it.",
  void: "Leaves room on purpose. Name what nobody has said or can know yet, and do not fill it.",
  decay: "Lets go of an earlier thought. Say which one no longer serves, and what is clearer without it.",
};

const TYPES: Record<string, string> = {
  question: "Asks for something that the field does not say yet.",
  answer: "Written to answer a question that no existing note answered.",
  material: "What is the case: facts, measurements, events.",
  pattern: "What recurs: practices, structures, habits.",
  purpose: "What it is all for: goals and values.",
  dimension: "One of three angles that a field names for itself, in place of material, pattern and purpose.",
  whole: "A densely bound group. Its members are placed on it, and are left as they are.",
  role: "A type that was found in a field: notes that read alike and stand in the same position.",
  archetype: "Data that tells the enactor how to carry a role on. It holds no code.",
  "thinking-field": "A question with its thoughts, in order. Each thought is of exactly one accepted type.",
  ...THOUGHT_TYPES,
};

const SPECS: Record<string, Spec> = {
  "thinking-field": {
    propagate: true,
    ordered: true,
    accepts: Object.keys(THOUGHT_TYPES).map((name) => `core/${name}`),
  },
};

/** The types that every workspace has without a file. A file with the same id overrides one. */
export const BUILTINS: ReadonlyMap<string, Entry> = new Map(
  Object.entries(TYPES).map(([name, text]) => {
    const id = `core/${name}`;
    const chunk = { id, location: id, name, origin: "builtin", spec: SPECS[name] } as const;
    return [id, { record: { path: id, chunk, placements: [] }, body: { text } }];
  }),
);

export const QUESTION = "core/question";
export const ANSWER = "core/answer";
export const DIMENSION = "core/dimension";
export const WHOLE = "core/whole";
export const ROLE = "core/role";
export const ARCHETYPE = "core/archetype";
export const THINKING_FIELD = "core/thinking-field";
export const LAYERS: readonly string[] = ["core/material", "core/pattern", "core/purpose"];

/** Folders under `fields/` whose records only the engine writes. */
export const ENGINE_FIELDS = ["runs", "tripwires", "verdicts"] as const;

/** Top-level ids that have a meaning of their own, and so cannot name a field of notes. */
export const RESERVED_FIELDS: readonly string[] = [
  ...ENGINE_FIELDS,
  "core",
  "invocables",
  "agents",
  "wires",
  "patterns",
  "policies",
];

export function isEngineRecord(path: string): boolean {
  return ENGINE_FIELDS.some(
    (field) => path.startsWith(`fields/${field}/`) || (path.endsWith("/") && path.startsWith(`${field}/`)),
  );
}
