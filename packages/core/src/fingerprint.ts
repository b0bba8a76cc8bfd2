import { type Placement, placementKey } from "./chunk.ts";
import { endsOf, excerptedIn } from "./excerpts.ts";
import type { Field } from "./field.ts";
import { markerIn } from "./markers.ts";
import { lastSegment } from "./record.ts";
import { digest } from "./sha256.ts";
import { quotesStand, withoutWhitespace } from "./tensions.ts";
import { idsOf, type Transition } from "./transition.ts";

/** A chunk's content without its placements, as a comparable string. Undefined if the chunk does not exist. */
export function contentOf(field: Field, id: string): string | undefined {
  const record = field.file(id)?.chunk;
  if (!record) return undefined;
  const { text, ...data } = field.body(id);
  const keys = Object.entries(data).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([record.explicitName && record.name, record.spec, keys, text?.replace(/\s+/g, " ").trim()]);
}

/** Fingerprints a tension by its two passages, so that a dismissal survives edits to the rest of both notes. */
export function tensionPrint(ends: readonly string[], quotes: readonly string[]): string {
  return digest(ends.map((id, end) => JSON.stringify([id, withoutWhitespace(quotes[end] ?? "")])).sort(), 16);
}

/** The tension that a transition adds, if it does nothing else and both quotes are found in their notes. */
function tensionAddedBy({ after, difference: { chunks, placements } }: Transition): Placement | undefined {
  const made = [...placements.added, ...placements.changed.map((change) => change.after)].filter(
    ({ kind }) => kind !== "angle",
  );
  const [created] = chunks.added;
  if (chunks.added.length > 1 || chunks.changed.length + chunks.removed.length + placements.removed.length > 0)
    return undefined;
  const only = created ? excerptedIn(created.body.text, made)?.tension : made.length === 1 ? made[0] : undefined;
  if (only?.kind !== "tension") return undefined;
  const texts = endsOf(after, only).map((id) => after.body(id).text);
  return quotesStand(only.quotes, texts) ? only : undefined;
}

/** Every fingerprint that a tension had before its notes moved. `namesOf` gives all the ids that a note has had. */
export function formerPrints(transition: Transition, namesOf: (id: string) => string[]): string[] {
  const tension = tensionAddedBy(transition);
  if (!tension) return [];
  const [ones = [], others = []] = endsOf(transition.after, tension).map((id) => namesOf(id));
  return ones.flatMap((one) => others.map((other) => tensionPrint([one, other], tension.quotes ?? [])));
}

/**
 * Identifies a proposal by what it does and by the content of the chunks involved. It ignores random ids, scores and
 * wording, so another run's copy has the same fingerprint until one of those chunks is edited.
 */
export function fingerprint(transition: Transition): string {
  const { before, after, difference } = transition;
  // A drift marker's fingerprint is its finding's id, so that a verdict on it also applies to `drift`.
  const marked: unknown = Object(markerIn(difference)?.finding).id;
  if (typeof marked === "string") return marked;
  const tension = tensionAddedBy(transition);
  if (tension) return tensionPrint(endsOf(after, tension), tension.quotes ?? []);
  const label = (id: string): string => {
    if (after.file(id)?.path.startsWith("fields/runs/")) return "its own scope";
    const created = before.file(id) ? undefined : after.file(id);
    // A random id ends its file's name, and is replaced by the content. An id that the author chose counts as it is.
    const isRandom = created?.path.includes("/_generated/") && created.path.endsWith(`-${lastSegment(id)}.md`);
    return created?.chunk.contentKey ?? (isRandom ? contentOf(after, id) : undefined) ?? id;
  };
  const keys = (placements: Placement[]): string[] =>
    placements.map((p) => placementKey({ ...p, chunk_id: label(p.chunk_id), scope_id: label(p.scope_id) })).sort();
  const { added, removed, changed } = difference.placements;
  const subjects = idsOf(difference).flatMap((id) =>
    label(id) === id ? JSON.stringify([id, contentOf(before, id), contentOf(after, id)]) : label(id),
  );
  return digest([keys([...added, ...changed.map(({ after }) => after)]), keys(removed), subjects.sort()], 16);
}
