import type { Affinity } from "../binder/affinity.ts";
import { clearing, findBindings } from "../binder/bindings.ts";
import { relate } from "../binder/relate.ts";
import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, readings } from "../field/reading.ts";
import { pairKey } from "../notes/note.ts";
import { ClosePairs } from "./close-pairs.ts";
import { composing } from "./wholes.ts";

/** Binds the most closely related notes of a field, and composes their dense groups into wholes. */
export async function composer(client: FieldClient): Promise<void> {
  const [models, adviser, kinship] = [modelsOf(client), await adviserOf(client), new ClosePairs()];
  let related: Affinity[] = [];
  for await (const reading of readings(client, [composing(kinship)])) {
    if (reading.isNew) related = await findBindings(reading.notes, models, kinship);
    const bound = new Set(reading.placed("binding").map(({ chunk_id, scope_id }) => pairKey(chunk_id, scope_id)));
    const wanted = clearing(related, await client.threshold("binding", LEAST_SCORES.binding));
    await relate(
      reading,
      wanted.filter(({ a, b }) => !bound.has(pairKey(a.id, b.id))),
      kinship.index,
      adviser,
    );
  }
}
