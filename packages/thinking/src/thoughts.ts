import { contractOf, type Field, FieldworkError, sequenceOf, THINKING_FIELD } from "@fieldwork/core";
import { findTarget } from "@fieldwork/ledger/find-runs";
import { lookUp } from "@fieldwork/workspace/lookup";
import { stateAt, type Workspace } from "@fieldwork/workspace/workspace";
import { isThinking } from "./inbox.ts";
import { nameOf, thoughtTypes, typeNamed } from "./types.ts";

export interface Thought {
  id: string;
  seq: number;
  type: string;
  text: string;
  /** The model or the person, where the thought names one. */
  by?: string;
  /** The positions of the thoughts that it builds on. */
  follows: number[];
}

export interface Timeline {
  id: string;
  question: string;
  thoughts: Thought[];
}

/** The thoughts of a thinking field in order; with `type`, those that are also placed on it. */
export function timelineOf(field: Field, id: string, type?: string): Timeline {
  const sequence = sequenceOf(field, id);
  const accepted = contractOf(field, id)?.accepts ?? [];
  const thoughts = [...sequence].flatMap(([thought, seq]): Thought[] => {
    const own = field.typesOf(thought).find((each) => accepted.includes(each));
    if (own === undefined || (type !== undefined && own !== type)) return [];
    const { text = "", model, author } = field.body(thought);
    const by = [model, author].find((value) => typeof value === "string");
    const follows = field.placementsOf(thought).flatMap(({ scope_id }) => sequence.get(scope_id) ?? []);
    return [{ id: thought, seq, type: nameOf(field, own), text, by, follows: follows.sort((a, b) => a - b) }];
  });
  return { id, question: field.body(id).text ?? "", thoughts: thoughts.sort((a, b) => a.seq - b.seq) };
}

/** One field's timeline, one type across all fields, or their intersection. */
export async function thoughts(
  workspace: Workspace,
  reference: string | undefined,
  { type, at }: { type?: string; at?: string },
): Promise<{ fields: Timeline[] }> {
  const run = at === undefined ? undefined : (await findTarget(workspace.repository, at))?.id;
  if (run !== undefined && isThinking(workspace.repository, run))
    throw new FieldworkError("CONFLICT", `Run ${run} is still thinking. Its branch gets the thoughts when it ends.`, {
      hint: "The terminal that started it prints them as they come.",
    });
  const state = await stateAt(workspace, at);
  const { field } = state;
  const wanted = type === undefined ? undefined : typeNamed(thoughtTypes(field), type).id;
  const all = field.instancesOf(THINKING_FIELD);
  const scope = reference === undefined ? undefined : lookUp(workspace, state, reference);
  const ids = all.filter((id) => scope === undefined || field.lineage(id).has(scope));
  if (scope !== undefined && ids.length === 0)
    throw new FieldworkError("NOT_FOUND", `${scope} is no thinking field, and holds none.`, {
      hint: "`fieldwork thoughts` lists them. Add `--at last` for a run that is not accepted yet.",
    });
  const fields = ids.map((id) => timelineOf(field, id, wanted));
  return { fields: fields.filter((each) => wanted === undefined || each.thoughts.length > 0 || each.id === scope) };
}
