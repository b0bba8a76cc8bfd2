import type { DeclaredChunk } from "@fieldwork/client";
import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES, pairPlacement } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Pass, readings } from "../field/reading.ts";
import { memoised } from "../memo.ts";
import { pairKey } from "../notes/note.ts";
import { type AdvisedBinding, confirmed } from "./advice.ts";
import { Affinities } from "./affinity.ts";
import { clearing, findBindings } from "./bindings.ts";
import { explain } from "./explanation.ts";

/** Relates the notes that belong together. It writes no content. */
export async function binder(
  client: FieldClient,
  passes: Pass[] = [],
  affinities: Affinities = new Affinities(),
): Promise<void> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  let bindings: AdvisedBinding[] = [];
  const declarationOf = memoised(
    ({ a, b, score, joint }: AdvisedBinding): DeclaredChunk =>
      pairPlacement("binding", { a, b, score, ...explain(a, b, affinities.index, joint) }),
  );
  for await (const { notes, isNew, placed, propose } of readings(client, passes)) {
    if (isNew) bindings = await findBindings(notes, models, affinities);
    const wanted = clearing(bindings, await client.threshold("binding", LEAST_SCORES.binding));
    const bound = new Set(placed("binding").map((binding) => pairKey(binding.chunk_id, binding.scope_id)));
    const missing = wanted.filter(({ a, b }) => !bound.has(pairKey(a.id, b.id)));
    for (const binding of adviser ? await confirmed(missing, adviser) : missing) await propose(declarationOf(binding));
  }
}
