import {
  type Chunk,
  distinct,
  FieldworkError,
  fullView,
  isOpen,
  listingOf,
  type Placement,
  placementKey,
  refusal,
} from "@fieldwork/core";
import { fileOf } from "@fieldwork/workspace/evidence";
import type { Canvas } from "./canvas.ts";
import { titleOf } from "./graph-nodes.ts";
import type { GraphState } from "./graph-state.ts";

export interface Narrowed {
  /** The chunks in every scope. Absent when there is no scope. */
  members?: string[];
  /** The scopes that would narrow them further. */
  further: { id: string; shared: number }[];
  /** What the search found among them, the best first. */
  hits: string[];
}

const FURTHER_SHOWN = 12;
/** Every note that holds a word is worth lighting, but only the best answers to a question. */
const HITS = { word: 500, question: 20 };

export async function narrow(
  canvas: Canvas,
  { field }: GraphState,
  scopes: string[],
  query: string,
): Promise<Narrowed> {
  const view = fullView(field, "");
  // A scope that this state lacks, as one of the past may, has no members.
  const result = scopes.length > 0 ? listingOf(view, { scopes, deep: true }) : undefined;
  const members = result?.ids;
  const inside = members && new Set(members);
  const hits = await canvas.search(
    { ...view, readable: (id) => inside?.has(id) ?? true },
    query,
    /\s/.test(query.trim()) ? HITS.question : HITS.word,
  );
  return {
    members,
    further: (result?.connected ?? [])
      .filter(({ shared, instance }) => instance > 0 && shared < (members?.length ?? 0))
      .slice(0, FURTHER_SHOWN)
      .map(({ id, shared }) => ({ id, shared })),
    hits: hits.map(({ id }) => id),
  };
}

export interface ReadPlacement extends Placement {
  /** The end that is not the chunk being read. */
  other: { id: string; title: string };
  proposed: boolean;
  /** A tension whose passages have been edited away. */
  closed: boolean;
}

export interface ReadChunk extends Omit<Chunk, "placements"> {
  title: string;
  file?: string;
  proposed: boolean;
  /** Its own placements, and then those of other chunks on it. */
  placements: ReadPlacement[];
  /** How many of the latter are left out. */
  more: number;
}

const PLACEMENTS_SHOWN = 100;

export function readChunk({ field, isProposed }: GraphState, id: string): ReadChunk {
  const file = field.file(id);
  if (!file)
    throw new FieldworkError("NOT_FOUND", `There is no chunk "${id}" in this state of the field.`, {
      hint: "It may have been moved or removed, or belong to another time.",
    });
  const chunk = field.chunk(id);
  if (!chunk) throw refusal(`${id} cannot be read`, file.problems ?? []);
  const onto = field.placedOnto(id);
  const own = new Set(chunk.placements.map(placementKey));
  const others = distinct(onto, "chunk_id")
    .filter((placement) => !own.has(placementKey(placement)))
    .sort((a, b) => Number(a.type === "instance") - Number(b.type === "instance") || (a.seq ?? 0) - (b.seq ?? 0));
  const listed = [...chunk.placements, ...others.slice(0, PLACEMENTS_SHOWN)];
  const ends = new Set(listed.flatMap(({ chunk_id, scope_id }) => [chunk_id, scope_id]));
  const near = [...field.placedFrom(id), ...onto.filter(({ placement }) => ends.has(placement.chunk_id))];
  const copies = new Map(near.map((copy) => [placementKey(copy.placement), copy]));
  const shown = listed.map((placement) => {
    const other = placement.chunk_id === id ? placement.scope_id : placement.chunk_id;
    const copy = copies.get(placementKey(placement));
    return {
      ...placement,
      other: { id: other, title: titleOf(field, other) },
      proposed: isProposed(copy?.file.path ?? ""),
      closed: placement.kind === "tension" && copy !== undefined && !isOpen(field, copy),
    };
  });
  return {
    ...chunk,
    title: titleOf(field, id),
    file: fileOf(field, id),
    proposed: isProposed(file.path),
    placements: shown,
    more: Math.max(0, others.length - PLACEMENTS_SHOWN),
  };
}

export interface HistoryPoint {
  commit: string;
  time: string;
  author: string;
  subject: string;
}

const MOMENTS = 1000;

/** The latest commits of the current branch that changed the workspace, oldest first. */
export async function moments({ repository, workspace }: Canvas): Promise<HistoryPoint[]> {
  const head = await repository.commitOf("HEAD");
  if (!head) return [];
  const selection = ["--first-parent", `-${MOMENTS}`, "--no-commit-header", "--format=%H%x00%cI%x00%an%x00%s", head];
  const paths = repository.pathspecs(workspace.store.layout.roots);
  const lines = (await repository.git.run(["rev-list", ...selection, "--", ...paths])).split("\n").filter(Boolean);
  return lines.reverse().map((line) => {
    const [commit = "", time = "", author = "", subject = ""] = line.split("\0");
    return { commit, time, author, subject };
  });
}
