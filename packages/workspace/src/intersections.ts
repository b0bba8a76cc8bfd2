import {
  anglesOf,
  DIMENSION,
  descendants,
  type Field,
  isOpen,
  LAYERS,
  lastSegment,
  type Placement,
} from "@fieldwork/core";
import { lookUp } from "./lookup.ts";
import { stateAt, type Workspace } from "./workspace.ts";

/** Where a chunk meets one that lies on another dimension. */
export interface Intersection {
  with: string;
  dimensions: string[];
  /** No open tension is marked there. That is not to say that either chunk is true. */
  holds: boolean;
  /** The why of that tension. */
  why?: string;
}

export interface Intersections {
  dimensions: string[];
  holds: number;
  total: number;
  items: Intersection[];
}

function dimensionsOf(field: Field, id: string): string[] {
  const isDimension = (type: string): boolean => LAYERS.includes(type) || field.typesOf(type).includes(DIMENSION);
  const labelOf = (type: string): string => {
    const { title } = field.body(type);
    return typeof title === "string" ? title : lastSegment(type);
  };
  return field.typesOf(id).filter(isDimension).map(labelOf);
}

/** Counts from the placements alone, so every reader of the field gets the same count and no model is asked. */
export function intersectionsOf(field: Field, id: string): Intersections {
  const own = dimensionsOf(field, id);
  if (own.length === 0) return { dimensions: [], holds: 0, total: 0, items: [] };
  const placedAround = (chunk: string) => [...field.placedFrom(chunk), ...field.placedOnto(chunk)];
  const openAround = (chunk: string): Placement[] =>
    placedAround(chunk).flatMap((placed) => (isOpen(field, placed) ? placed.placement : []));
  const relations = placedAround(id).flatMap(({ placement }) => (placement.type === "relates" ? placement : []));
  const ends = ({ chunk_id, scope_id }: Placement): string[] => [chunk_id, scope_id];

  const strains = new Map<string, Placement>();
  const thirdIn = relations.filter(({ kind, chunk_id }) => kind === "angle" && chunk_id === id);
  for (const tension of [id, ...thirdIn.map(({ scope_id }) => scope_id)].flatMap(openAround)) {
    const parties = [...ends(tension), ...anglesOf(field, tension).map(({ chunk_id }) => chunk_id)];
    if (parties.includes(id)) for (const party of parties) strains.set(party, tension);
  }
  // An answer is placed on a question, and meets the note that the question is about.
  const behind = (chunk: string): string[] => [
    ...field.placementsOf(chunk).flatMap(({ kind, scope_id }) => (kind === "question" ? scope_id : [])),
    ...field.placementsOn(chunk).flatMap(({ kind, chunk_id }) => (kind === "answer" ? chunk_id : [])),
  ];
  const met = relations.flatMap((placement) =>
    placement.kind === "question" || placement.kind === "answer" ? ends(placement).flatMap(behind) : ends(placement),
  );
  const items = [...new Set([...strains.keys(), ...met])].flatMap((other): Intersection[] => {
    const dimensions = other === id ? [] : dimensionsOf(field, other);
    if (dimensions.length === 0 || new Set([...own, ...dimensions]).size < 2) return [];
    return [{ with: other, dimensions, holds: !strains.has(other), why: strains.get(other)?.why }];
  });
  return { dimensions: own, holds: items.filter(({ holds }) => holds).length, total: items.length, items };
}

/** The intersections of a chunk, and of all that lies in it: the most strained first, then the best held. */
export async function intersections(
  workspace: Workspace,
  reference: string,
  { at }: { at?: string },
): Promise<{ scope: string; chunks: ({ id: string } & Intersections)[] }> {
  const state = await stateAt(workspace, at);
  const scope = lookUp(workspace, state, reference);
  const ids = [scope, ...descendants(state.field, scope)];
  state.field.prefetch(ids, "of");
  const chunks = ids
    .map((id) => ({ id, ...intersectionsOf(state.field, id) }))
    .filter(({ dimensions }) => dimensions.length > 0)
    .sort((a, b) => b.total - b.holds - (a.total - a.holds) || b.holds - a.holds);
  return { scope, chunks };
}
