import { isDeepStrictEqual } from "node:util";
import {
  ANSWER,
  type Change,
  type Chunk,
  type Difference,
  excerptedIn,
  firstOf,
  itemsOf,
  markerIn,
  oneLine,
  type Placement,
  QUESTION,
} from "@fieldwork/core";
import { driftFinding } from "@fieldwork/ledger/drift-finding";
import type { Description } from "./describe/description.ts";
import { describeShape, isPlain } from "./describe/shapes.ts";
import { findRenames } from "./diff/renames.ts";

/** Says in one line what a write does. */
export function describe(difference: Difference, isOwn: (id: string) => boolean = () => false): Description {
  const { chunks, placements } = difference;
  const marker = markerIn(difference);
  const marked = marker && driftFinding.safeParse(marker.finding).data;
  if (marker && marked) {
    const summary = oneLine(`Mark a stale line in ${marker.placement.scope_id}`, 160);
    return { kind: "drift", summary, placement: marker.placement, drift: [marked] };
  }
  const added = chunks.added.filter(({ id }) => !isOwn(id));
  const made = [...placements.added, ...placements.changed.map(({ after }) => after)].filter(
    ({ kind }) => kind !== "link",
  );
  const placement = made.find(({ why }) => why !== undefined) ?? made.find(({ type }) => type === "relates");
  const count = added.length + chunks.changed.length + chunks.removed.length;
  const alone = placements.removed.length === 0;
  const change = (summary: string): Description => ({ kind: "change", summary: oneLine(summary, 160), placement });

  const unmade = placements.removed.filter(({ kind }) => kind !== "link");
  const shaped = chunks.changed.length === 0 && describeShape({ born: added, removed: chunks.removed, made, unmade });
  if (shaped) return { ...shaped, summary: oneLine(shaped.summary, 160) };

  const [born] = added;
  if (born && count === 1 && alone && made.every(({ chunk_id }) => chunk_id === born.id)) {
    const text = born.body.text ?? "";
    const addition = change(`Add ${born.name ?? born.id}${text && `: ${oneLine(text, 60)}`}`);
    // A brief description must not stand for more than it shows.
    if (!isPlain(born, "text", ...(made.some(({ scope_id }) => scope_id === ANSWER) ? ["model"] : []))) return addition;
    const relations = made.filter(({ type, kind }) => type === "relates" && kind !== "source");
    const [answering] = relations;
    if (
      answering?.kind === "answer" &&
      relations.length === 1 &&
      made.some(({ type, scope_id }) => type === "instance" && scope_id === ANSWER)
    ) {
      // The reviewer is shown the first quote, and must see what the chunk says, whatever its author quoted.
      const quotes = [text, ...(answering.quotes?.slice(1) ?? [])];
      return {
        kind: "answer",
        summary: `Answer ${answering.scope_id}: ${oneLine(text, 100)}`,
        placement: { ...answering, quotes },
      };
    }
    const { tension, note } = excerptedIn(text, made) ?? {};
    if (tension) {
      const where = note === tension.scope_id ? `within ${note}` : `between ${note} and ${tension.scope_id}`;
      return { kind: "tension", summary: `Mark a conflict ${where}`, placement: tension };
    }
    if (relations.length > 1 || !made.some(({ scope_id }) => scope_id === QUESTION)) return addition;
    return { kind: "question", summary: `Ask: ${oneLine(text, 100)}`, placement, question: { id: born.id, text } };
  }
  const [only] = made;
  if (only && made.length === 1 && count === 0 && alone) {
    const { chunk_id: a, scope_id: b, kind, type } = only;
    if (type === "relates" && kind === "tension")
      return { kind, summary: `Mark a conflict between ${a} and ${b}`, placement };
    if (type === "relates" && kind === "binding") return { kind, summary: `Link ${a} and ${b}`, placement };
    if (type === "relates" && kind === "answer") return { kind, summary: `Answer ${b} with ${a}`, placement };
    return change(type === "instance" ? `Place ${a} in ${b}` : `Relate ${a} to ${b}${kind ? ` (${kind})` : ""}`);
  }
  const own = new Set(itemsOf(chunks).map(({ id }) => id));
  const apart = (list: Placement[]): string[] =>
    list
      .filter(({ chunk_id, scope_id }) => !own.has(chunk_id) && !own.has(scope_id))
      .map(({ chunk_id, scope_id }) => `${chunk_id} and ${scope_id}`);
  const renames = findRenames(chunks.removed, added);
  const renamed = new Set(renames.flatMap(({ before, after }) => [before, after]));
  const isEdited = ({ before, after }: Change<Chunk>): boolean =>
    !isDeepStrictEqual([before.body, before.spec], [after.body, after.spec]);
  const unpaired = (list: Chunk[]): string[] => list.flatMap((chunk) => (renamed.has(chunk) ? [] : chunk.id));
  const clauses = [
    [
      renames.some(isEdited) ? "rename and edit" : "rename",
      renames.map(({ before, after }) => `${before.id} to ${after.id}`),
    ],
    ["remove", unpaired(chunks.removed)],
    ["edit", chunks.changed.map(({ after }) => after.id)],
    ["add", unpaired(added)],
    ["link", apart(made)],
    ["unlink", apart(placements.removed)],
  ] as const;
  const said = clauses.flatMap(([verb, ids]) => (ids[0] ? `${verb} ${firstOf(ids)}` : []));
  return change((said.join("; ") || "change links").replace(/^./, (letter) => letter.toUpperCase()));
}
