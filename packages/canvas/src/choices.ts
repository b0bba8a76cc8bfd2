import { compareText, KEY, lastSegment, THINKING_FIELD } from "@fieldwork/core";
import { invocableNames } from "@fieldwork/policy/rulebook/files";
import type { BuiltIns } from "@fieldwork/runtime/invocables/invocable";
import { thoughtTypes } from "@fieldwork/thinking/types";
import { fieldsOfNotes } from "@fieldwork/workspace/lookup";
import { chooseBackend, completes } from "@fieldwork/workspace/models/backend";
import type { Canvas } from "./canvas.ts";

/** What a person can choose from when they start a run or add a thought. */
export interface Choices {
  /** The largest first. */
  fields: string[];
  invocables: string[];
  types: { id: string; name: string; text: string }[];
  /** Whether the model can write, which `think` and `do` need. */
  completes: boolean;
  /** There is no `fieldwork.yaml`, so runs can read the documents, but a thought or an answer has no place. */
  isBare: boolean;
}

/** These are dispatched by commands of their own, which tell them what to do. */
const INTERNAL = ["thinker", "executor", "enactor"];

export async function choices(canvas: Canvas, builtIns: BuiltIns, model: string | undefined): Promise<Choices> {
  const { field } = await canvas.sceneOf({});
  const sizeOf = (id: string): number => field.records.count(KEY.inside(field.file(id)?.chunk.location ?? id));
  const folders = fieldsOfNotes({ field }).filter((id) => sizeOf(id) > 0);
  const names = [...invocableNames(field.records, builtIns)].filter((name) => !INTERNAL.includes(name));
  return {
    fields: [
      ...folders.sort((a, b) => sizeOf(b) - sizeOf(a) || compareText(a, b)),
      ...field.instancesOf(THINKING_FIELD),
    ],
    invocables: [...new Set(["triad", ...names.map(lastSegment).sort()])],
    types: thoughtTypes(field),
    completes: completes(chooseBackend(canvas.workspace, model)),
    isBare: canvas.workspace.store.layout.isBare,
  };
}
