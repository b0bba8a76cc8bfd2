import {
  type Chunk,
  fullView,
  intersect,
  KEY,
  openTensions,
  type Placement,
  type Problem,
  present,
  refusal,
  type ScopeQuery,
  type ScopeResult,
  type View,
} from "@fieldwork/core";
import type { State } from "@fieldwork/store/store";
import { type CitedPassage, evidenceWithLines, fileOf } from "./evidence.ts";
import { type Intersections, intersectionsOf } from "./intersections.ts";
import { lookUp } from "./lookup.ts";
import { stateAt, type Workspace } from "./workspace.ts";

export interface At {
  /** A run, dispatch or revision to read instead of the working tree. */
  at?: string;
}

/** Present only when some files could not be read, and so are missing from the answer. */
export interface Unreadable {
  unreadable?: Problem[];
}

export function unreadableIn({ records }: State): Unreadable {
  const files = records.find(KEY.broken).filter(({ chunk }) => !chunk || chunk.origin === "broken");
  return files.length > 0 ? { unreadable: files.flatMap(({ problems = [] }) => problems) } : {};
}

const viewOf = ({ field, head }: State): View => fullView(field, head ?? "");

export interface ShownChunk extends Chunk {
  file?: string;
  /** The `relates` placements of other chunks on this one. */
  related: Placement[];
  instances: number;
  intersections: Intersections;
}

export function showIn(workspace: Workspace, state: State, reference: string): ShownChunk {
  const { field } = state;
  const id = lookUp(workspace, state, reference);
  const [chunk] = present(viewOf(state), [id]);
  if (!chunk) throw refusal(`${id} cannot be read`, field.file(id)?.problems ?? []);
  const related = field.placementsOn(id).filter(({ type }) => type === "relates");
  return {
    ...chunk,
    file: fileOf(field, id),
    related,
    instances: field.instancesOf(id).length,
    intersections: intersectionsOf(field, id),
  };
}

export function scopeIn(workspace: Workspace, state: State, query: ScopeQuery): ScopeResult & Unreadable {
  const ids = (references: string[] = []): string[] =>
    references.map((reference) => lookUp(workspace, state, reference));
  return {
    ...intersect(viewOf(state), { ...query, scopes: ids(query.scopes), not: ids(query.not) }),
    ...unreadableIn(state),
  };
}

export type Tension = Placement & { evidence: CitedPassage[] };

export async function tensions(workspace: Workspace, { at }: At): Promise<{ tensions: Tension[] } & Unreadable> {
  const state = await stateAt(workspace, at);
  const open = openTensions(state.field).map((tension) => ({
    ...tension,
    evidence: evidenceWithLines(state.field, tension),
  }));
  return { tensions: open, ...unreadableIn(state) };
}
