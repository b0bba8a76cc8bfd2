import { type Placement, placementKey } from "./chunk.ts";
import { endsOf, excerptedIn } from "./excerpts.ts";
import type { Field } from "./field.ts";
import { markerIn } from "./markers.ts";
import { lastSegment } from "./record.ts";
import { sha256 } from "./sha256.ts";
import { quotesStand, squeeze } from "./tensions.ts";
import { idsOf, type Transition } from "./transition.ts";

export function digest(value: unknown, length: number): string {
  return sha256(JSON.stringify(value)).slice(0, length);
}

/** What a chunk says, apart from where it is placed. Undefined when it is absent. */
export function contentOf(field: Field, id: string): string | undefined {
  const record = field.file(id)?.chunk;
  if (!record) return undefined;
  const { text, ...data } = field.body(id);
  const keys = Object.entries(data).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([record.explicitName && record.name, record.spec, keys, text?.replace(/\s+/g, " ").trim()]);
}

/** Names a tension by its two passages, so that a dismissal outlasts edits to the rest of both notes. */
export function tensionPrint(ends: readonly string[], quotes: readonly string[]): string {
  return digest(ends.map((id, end) => JSON.stringify([id, squeeze(quotes[end] ?? "")])).sort(), 16);
}

/** The tension that a transition marks, if that is all it does and its quotes are true. */
function markedBy({ after, difference: { chunks, placements } }: Transition): Placement | undefined {
  const made = [...placements.added, ...placements.changed.map((change) => change.after)].filter(
    ({ kind }) => kind !== "angle",
  );
  const [born] = chunks.added;
  if (chunks.added.length > 1 || chunks.changed.length + chunks.removed.length + placements.removed.length > 0)
    return undefined;
  const only = born ? excerptedIn(born.body.text, made)?.tension : made.length === 1 ? made[0] : undefined;
  if (only?.kind !== "tension") return undefined;
  return quotesStand(
    only.quotes,
    endsOf(after, only).map((id) => after.body(id).text),
  )
    ? only
    : undefined;
}

/** The fingerprints that a tension has had, given all the ids that each of its notes has had. */
export function formerPrints(transition: Transition, namesOf: (id: string) => string[]): string[] {
  const tension = markedBy(transition);
  if (!tension) return [];
  const [ones = [], others = []] = endsOf(transition.after, tension).map((id) => namesOf(id));
  return ones.flatMap((one) => others.map((other) => tensionPrint([one, other], tension.quotes ?? [])));
}

/**
 * Names a proposal by what it does and by the content of the chunks that it is about. It ignores random ids,
 * scores and wording, so another run's copy has the same fingerprint until one of those chunks is edited.
 */
export function fingerprint(transition: Transition): string {
  const { before, after, difference } = transition;
  // A marker goes by its finding's id, so that a verdict on it holds for `drift` too.
  const marked: unknown = Object(markerIn(difference)?.finding).id;
  if (typeof marked === "string") return marked;
  const tension = markedBy(transition);
  if (tension) return tensionPrint(endsOf(after, tension), tension.quotes ?? []);
  const label = (id: string): string => {
    if (after.file(id)?.path.startsWith("fields/runs/")) return "its own scope";
    const born = before.file(id) ? undefined : after.file(id);
    // Only an id that was drawn at random ends its file's name. One that an author chose is part of the proposal.
    const isRandom = born?.path.includes("/_generated/") && born.path.endsWith(`-${lastSegment(id)}.md`);
    return born?.chunk.contentKey ?? (isRandom ? contentOf(after, id) : undefined) ?? id;
  };
  const keys = (placements: Placement[]): string[] =>
    placements.map((p) => placementKey({ ...p, chunk_id: label(p.chunk_id), scope_id: label(p.scope_id) })).sort();
  const { added, removed, changed } = difference.placements;
  const subjects = idsOf(difference).flatMap((id) =>
    label(id) === id ? JSON.stringify([id, contentOf(before, id), contentOf(after, id)]) : label(id),
  );
  return digest([keys([...added, ...changed.map(({ after }) => after)]), keys(removed), subjects.sort()], 16);
}
