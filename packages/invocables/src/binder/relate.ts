import type { TermIndex } from "@fieldwork/text";
import type { Adviser } from "../field/adviser.ts";
import { pairPlacement } from "../field/findings.ts";
import type { Reading } from "../field/reading.ts";
import type { Note } from "../notes/note.ts";
import { type AdvisedBinding, confirmed } from "./advice.ts";
import { explain } from "./explanation.ts";

/** Proposes a binding for each pair of related notes, unless a completion model turns it down. */
export async function relate(
  { propose }: Reading,
  pairs: AdvisedBinding[],
  index: TermIndex<Note>,
  adviser: Adviser | undefined,
): Promise<void> {
  for (const { a, b, score, joint } of adviser ? await confirmed(pairs, adviser) : pairs)
    await propose(pairPlacement("binding", { a, b, score, ...explain(a, b, index, joint) }));
}
