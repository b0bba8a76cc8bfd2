import type { Entry } from "./record.ts";

const TYPES: Record<string, string> = {
  question: "Asks for something that the field does not say yet.",
  answer: "Written to answer a question that no existing chunk answered.",
  material: "What is the case: facts, measurements, events.",
  pattern: "What recurs: practices, structures, habits.",
  purpose: "What it is all for: goals and values.",
  gradient: "A thought that sets up a difference for others to follow.",
  binding: "A thought that joins two earlier ones.",
  integration: "A thought that makes one whole of several.",
  competence: "A thought that makes the field ready for something it could not yet take in.",
  rewriting: "A thought that changes the frame of those before it.",
  threshold: "A thought that marks where a small change becomes a different state.",
  "trail-laying": "A thought left for a later reader to pick up.",
  relay: "A thought that hands a finding on.",
  void: "A thought that leaves room on purpose.",
  decay: "A thought that lets go of what no longer serves.",
};

/** The types that every workspace has without holding a file for them. */
export const BUILTINS: ReadonlyMap<string, Entry> = new Map(
  Object.entries(TYPES).map(([name, text]) => {
    const id = `core/${name}`;
    const chunk = { id, location: id, name, origin: "builtin" } as const;
    return [id, { record: { path: id, chunk, placements: [] }, body: { text } }];
  }),
);

export const QUESTION = "core/question";
export const ANSWER = "core/answer";

/** Folders under `fields/` whose records only the engine writes. */
export const ENGINE_FIELDS = ["runs", "tripwires", "verdicts"] as const;

/** Top-level ids that have a meaning of their own, and so cannot name a field of notes. */
export const RESERVED_FIELDS: readonly string[] = [
  ...ENGINE_FIELDS,
  "core",
  "invocables",
  "agents",
  "patterns",
  "policies",
];

export function isEngineRecord(path: string): boolean {
  return ENGINE_FIELDS.some(
    (field) => path.startsWith(`fields/${field}/`) || (path.endsWith("/") && path.startsWith(`${field}/`)),
  );
}
