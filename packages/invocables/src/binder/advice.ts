import { type Adviser, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Affinity } from "./affinity.ts";

export interface AdvisedBinding extends Affinity {
  /** What joins the notes, in a model's words. */
  joint?: string;
}

const TASK = `Do two notes belong together? They do when they concern the same thing, so that whoever acts on one should read the other. Shared words alone are not enough.
Reply with "joint": one short sentence that starts with "Both" and says what joins them, and "related": true or false.`;

/** Keeps the bindings that the model confirms, and those that it could not be asked about. */
export async function confirmed(bindings: AdvisedBinding[], adviser: Adviser): Promise<AdvisedBinding[]> {
  const advice = await adviser(
    bindings.map(({ a, b }) => ({
      task: TASK,
      data: { first: excerptOf(a), second: excerptOf(b) },
      reply: { joint: { type: "string" }, related: { type: "boolean" } },
    })),
  );
  return bindings.flatMap((binding, at) => {
    const reply = advice[at]?.reply ?? {};
    return reply.related === false ? [] : { ...binding, joint: sentenceOf(reply.joint, [binding.a, binding.b]) };
  });
}
