import { type Adviser, excerptOf, sentenceOf } from "../field/adviser.ts";
import type { Claim } from "./claims.ts";
import type { Dispute } from "./dispute.ts";

const TASK = `Do two statements conflict? They do when both are in force, they concern the same thing, and a team cannot follow both. Different subjects, a special case of a general rule, a rejected option and a decision that says it replaces the other are no conflict.
Reply with "why": one short sentence on how the statements relate, and "conflict": true or false.`;
const SETTING_CHARS = 1200;
/** The score of a tension that only the completion model sees. */
const ADVISED = 0.6;

const sideOf = ({ note, passage }: Claim): object => ({
  note: excerptOf(note, SETTING_CHARS),
  statement: passage.text,
});

/** Has the model judge both lists. Where it gives no verdict with a reason, those `found` locally stand and the `doubtful` do not. */
export async function advised(found: Dispute[], doubtful: Dispute[], adviser: Adviser): Promise<Dispute[]> {
  const disputes = [...found, ...doubtful];
  const advice = await adviser(
    disputes.map(({ claims: [a, b] }) => ({
      task: TASK,
      data: { first: sideOf(a), second: sideOf(b) },
      reply: { why: { type: "string" }, conflict: { type: "boolean" } },
    })),
  );
  return disputes.flatMap((dispute, at) => {
    const isFound = at < found.length;
    const { claims, score } = dispute;
    const { conflict, why } = advice[at]?.reply ?? {};
    const summary = sentenceOf(
      why,
      claims.map(({ note }) => note),
    );
    if (!summary) return isFound ? dispute : [];
    return conflict === true ? { claims, summary, score: isFound ? score : ADVISED } : [];
  });
}
