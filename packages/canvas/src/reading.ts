import {
  type Chunk,
  distinct,
  EXCERPT,
  endsOf,
  type Field,
  FieldworkError,
  fullView,
  isOpen,
  listingOf,
  type Placement,
  placementKey,
  refusal,
} from "@fieldwork/core";
import type { Log } from "@fieldwork/review/log/log";
import { linksIn } from "@fieldwork/store/format/markdown";
import { linkedLocation, wikilinkReference } from "@fieldwork/store/format/parse";
import type { Layout } from "@fieldwork/store/layout";
import { evidenceWithLines, fileOf } from "@fieldwork/workspace/evidence";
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
  /** Whether the search stopped at its limit. */
  more: boolean;
}

const FURTHER_SHOWN = 12;
/** Every note that holds a word is worth listing, but only the best answers to a question. */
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
  const limit = /\s/.test(query.trim()) ? HITS.question : HITS.word;
  const hits = await canvas.search({ ...view, readable: (id) => inside?.has(id) ?? true }, query, limit + 1);
  return {
    members,
    further: (result?.connected ?? [])
      .filter(({ shared, instance }) => instance > 0 && shared < (members?.length ?? 0))
      .slice(0, FURTHER_SHOWN)
      .map(({ id, shared }) => ({ id, shared })),
    hits: hits.slice(0, limit).map(({ id }) => id),
    more: hits.length > limit,
  };
}

export interface ReadPlacement extends Placement {
  /** The end that is not the chunk being read. */
  other: { id: string; title: string };
  /** The chunk being read is placed on the other. */
  own: boolean;
  /** Its quotes, the one from the chunk being read first. A quote that has been edited away has no line. */
  passages: { id: string; quote: string; file?: string; line?: number }[];
  proposed: boolean;
  /** A tension whose passages have been edited away. */
  closed: boolean;
}

export interface ReadChunk extends Omit<Chunk, "placements"> {
  title: string;
  file?: string;
  /** How many lines of the file come before its text. */
  linesAbove: number;
  /** The chunk that each link in its text means. */
  links: { target: string; isWiki: boolean; id: string }[];
  proposed: boolean;
  /** Its own placements, and then those of other chunks on it. */
  placements: ReadPlacement[];
  /** How many of the latter are left out. */
  more: number;
}

const PLACEMENTS_SHOWN = 100;

export function readChunk({ field, isProposed }: GraphState, layout: Layout, id: string): ReadChunk {
  const file = field.file(id);
  if (!file)
    throw new FieldworkError("NOT_FOUND", `There is no note "${id}" in this state of the field.`, {
      hint: "It may have been moved or removed, or belong to another time.",
    });
  const chunk = field.chunk(id);
  if (!chunk) throw refusal(`${id} cannot be read`, file.problems ?? []);
  // An excerpt of the note is listed as the tension that it carries.
  const onto = field
    .placedOnto(id)
    .flatMap((copy) =>
      copy.placement.kind === EXCERPT
        ? field.placedFrom(copy.placement.chunk_id).filter(({ placement }) => placement.kind === "tension")
        : copy,
    );
  const own = new Set(chunk.placements.map(placementKey));
  const others = distinct(onto, "chunk_id")
    .filter((placement) => !own.has(placementKey(placement)))
    .sort((a, b) => Number(a.type === "instance") - Number(b.type === "instance") || (a.seq ?? 0) - (b.seq ?? 0));
  const listed = [...chunk.placements, ...others.slice(0, PLACEMENTS_SHOWN)];
  const ends = new Set(listed.flatMap(({ chunk_id, scope_id }) => [chunk_id, scope_id]));
  const near = [...field.placedFrom(id), ...onto.filter(({ placement }) => ends.has(placement.chunk_id))];
  const copies = new Map(near.map((copy) => [placementKey(copy.placement), copy]));
  const shown = listed.map((placement) => {
    const [from, to] = endsOf(field, placement);
    const other = from === id ? to : from;
    const copy = copies.get(placementKey(placement));
    return {
      ...placement,
      other: { id: other, title: titleOf(field, other) },
      own: from === id,
      passages: passagesOf(field, placement).sort((a, b) => Number(b.id === id) - Number(a.id === id)),
      proposed: isProposed(copy?.file.path ?? ""),
      closed: placement.kind === "tension" && copy !== undefined && !isOpen(field, copy),
    };
  });
  return {
    ...chunk,
    title: titleOf(field, id),
    file: fileOf(field, id),
    linesAbove: file.linesAbove ?? 0,
    links: linksOf(field, layout, file.path, chunk.body.text ?? ""),
    proposed: isProposed(file.path),
    placements: shown,
    more: Math.max(0, others.length - PLACEMENTS_SHOWN),
  };
}

function passagesOf(field: Field, placement: Placement): ReadPlacement["passages"] {
  return evidenceWithLines(field, placement).flatMap(({ id, file, quote, line }) =>
    quote ? { id, quote, file, line } : [],
  );
}

function linksOf(field: Field, layout: Layout, path: string, text: string): ReadChunk["links"] {
  const slot = layout.slotOf(path);
  return linksIn(text, 1).flatMap(({ form, target }) => {
    const isWiki = form === "wikilink";
    const reference = isWiki ? wikilinkReference(target) : slot && linkedLocation(layout, slot, path, target);
    const [id, ...others] = reference ? field.resolve(reference, form, path) : [];
    return id === undefined || others.length > 0 ? [] : { target, isWiki, id };
  });
}

/** The titles of the chunks that a log names. One that is gone goes by its first words. */
export function titlesIn(field: Field, { entries }: Log): [id: string, title: string][] {
  const gists = new Map(entries.flatMap((entry) => ("gist" in entry && entry.gist ? [[entry.id, entry.gist]] : [])));
  const ids = new Set(
    entries.flatMap((entry) => ("placement" in entry ? [entry.id, entry.placement.scope_id] : entry.id)),
  );
  return [...ids].map((id) => [id, (!field.file(id) && gists.get(id)) || titleOf(field, id)]);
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
