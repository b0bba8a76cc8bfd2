import { type Adviser, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Affinity } from "./affinity.ts";
import type { MissingLink } from "./missing-links.ts";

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

const LINKING = `Some words of a sentence may be made a link to a page. Do the words mean the very thing that the page is about, so that a reader of the sentence would be glad of the link?
Reply with "related": true or false.`;

/** Keeps the links that the model confirms, and those that it could not be asked about. */
export async function welcome(links: MissingLink[], adviser: Adviser): Promise<MissingLink[]> {
  const advice = await adviser(
    links.map(({ a, b, words, quotes: [sentence] }) => ({
      task: LINKING,
      data: { note: a.label, sentence, words, page: excerptOf(b) },
      reply: { related: { type: "boolean" } },
    })),
  );
  return links.filter((_, at) => advice[at]?.reply.related !== false);
}
