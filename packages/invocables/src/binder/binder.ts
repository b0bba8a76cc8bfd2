import { placePair } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, readings } from "../field/reading.ts";
import { pairKey } from "../notes/note.ts";
import { findBindings } from "./bindings.ts";

/** Relates the notes that belong together. It writes no content. */
export async function binder(client: FieldClient): Promise<void> {
  for await (const { notes, isNew, placed } of readings(client)) {
    if (!isNew) continue;
    const bound = new Set(placed("binding").map((binding) => pairKey(binding.chunk_id, binding.scope_id)));
    for (const binding of await findBindings(notes, modelsOf(client))) {
      if (!bound.has(pairKey(binding.a.id, binding.b.id))) await placePair(client, "binding", binding);
    }
  }
}
