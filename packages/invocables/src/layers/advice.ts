import { type Adviser, sentenceOf } from "../field/adviser.ts";
import type { LayerTension } from "./layer-tension.ts";
import type { LayeredClaim } from "./sorting.ts";

const TASK = `Each claim comes from another angle on a team's work, named as its dimension. Can they all hold at once? They cannot when a fact breaks a rule, a practice defeats a purpose, or the claims taken together break the last one. Different subjects and a mere risk are no conflict.
Reply with "why": one short sentence on how the claims relate, and "conflict": true or false.`;
const ADVISED = 0.6;

const partiesTo = ({ third, breaks, limit }: Pick<LayerTension, "breaks" | "limit" | "third">): LayeredClaim[] =>
  third ? [third, breaks, limit] : [breaks, limit];

/** Has the model judge both lists. Where it gives no verdict with a reason, those `found` stand and the `doubtful` do not. */
export async function advised(
  found: LayerTension[],
  doubtful: Pick<LayerTension, "breaks" | "limit" | "third">[],
  adviser: Adviser,
): Promise<LayerTension[]> {
  const all = [...found, ...doubtful];
  const advice = await adviser(
    all.map((strain) => ({
      task: TASK,
      data: {
        claims: partiesTo(strain).map(({ dimension, note, passage }) => ({
          dimension: dimension.name,
          title: note.title,
          claim: passage.text,
        })),
      },
      reply: { why: { type: "string" }, conflict: { type: "boolean" } },
    })),
  );
  return all.flatMap((strain, at) => {
    const { conflict, why } = advice[at]?.reply ?? {};
    const reason = sentenceOf(
      why,
      partiesTo(strain).map(({ note }) => note),
    );
    if (!reason) return found[at] ?? [];
    return conflict === true ? { ...strain, detail: "", reason, score: found[at]?.score ?? ADVISED } : [];
  });
}
