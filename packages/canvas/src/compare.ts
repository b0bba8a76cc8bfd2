import {
  type Change,
  type Chunk,
  endsOf,
  type Field,
  isEngineRecord,
  isGenerated,
  type Placement,
} from "@fieldwork/core";
import { diffText, type TextDiff } from "@fieldwork/core/diff/hunks";
import { diff } from "@fieldwork/workspace/diff/diff";
import type { ChunkChange } from "@fieldwork/workspace/diff/shape";
import { stateAt, type Workspace } from "@fieldwork/workspace/workspace";
import { titleOf } from "./graph-nodes.ts";

/** A chunk or a placement, in words. */
interface Subject {
  kind: string;
  name: string;
}

export interface LoneRow extends Subject {
  text?: string;
  values: { key: string; value: string }[];
}

export interface DifferingRow extends Subject {
  values: ({ key: string } & Change<string>)[];
  text?: TextDiff;
}

export interface Comparison {
  onlyFirst: LoneRow[];
  onlySecond: LoneRow[];
  differing: DifferingRow[];
}

function inWords(value: unknown, isNested = false): string {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  const words = Array.isArray(value)
    ? value.map((each) => inWords(each, true)).join(", ")
    : Object.entries(value)
        .map(([key, each]) => `${key}: ${inWords(each, true)}`)
        .join("; ");
  return isNested && Object.keys(value).length > 1 ? `(${words})` : words;
}

const pathOf = (field: Field, id: string): string => field.file(id)?.path ?? "";

/** A generated chunk's id is random, so it goes by its words. */
const nameOf = (field: Field, id: string): string => (isGenerated(pathOf(field, id)) ? `“${titleOf(field, id)}”` : id);

function subjectOf(field: Field, placement: Placement): Subject {
  const [from, to] = endsOf(field, placement).map((id) => nameOf(field, id));
  const { kind, type } = placement;
  return { kind: kind ?? (type === "instance" ? "member" : "relation"), name: `${from} → ${to}` };
}

function detailsOf({ why, quotes = [], score, seq }: Placement): Record<string, unknown> {
  // Either end may have placed it, and the quotes follow the ends.
  return { reason: why, quotes: quotes.map((quote) => `“${quote}”`).sort(), score: score?.toFixed(2), position: seq };
}

const valuesOf = (data: Record<string, unknown>): LoneRow["values"] =>
  Object.entries(data)
    .map(([key, value]) => ({ key, value: inWords(value) }))
    .filter(({ value }) => value !== "");

const differences = (values: ({ key: string } & Partial<Change<unknown>>)[]): DifferingRow["values"] =>
  values
    .map(({ key, before, after }) => ({ key, before: inWords(before), after: inWords(after) }))
    .filter(({ before, after }) => before !== after);

function loneRows(field: Field, chunks: readonly Chunk[], placements: readonly Placement[]): LoneRow[] {
  const ids = new Set(chunks.map(({ id }) => id));
  // Each run has a scope of its own, and a chunk's links and memberships are told with it.
  const isRecord = ({ scope_id }: Placement): boolean => isEngineRecord(pathOf(field, scope_id));
  const isTold = ({ chunk_id, type, kind }: Placement): boolean =>
    kind === "link" || (type === "instance" && ids.has(chunk_id));
  return [
    ...chunks.map(({ id, spec, body: { text, ...keys }, placements: own }) => {
      const scopes = own.filter((each) => each.type === "instance" && !isRecord(each));
      const values = valuesOf({ ...keys, spec, in: scopes.map(({ scope_id }) => nameOf(field, scope_id)) });
      return { kind: "note", name: isGenerated(pathOf(field, id)) ? "" : id, text, values };
    }),
    ...placements
      .filter((placement) => !isRecord(placement) && !isTold(placement))
      .map((placement) => ({ ...subjectOf(field, placement), values: valuesOf(detailsOf(placement)) })),
  ];
}

function editRow(field: Field, { id, name, spec, keys, text }: ChunkChange): DifferingRow {
  const side = (other: string): string => `${text?.flatMap((each) => (each.op === other ? [] : each.text)).join("")}\n`;
  return {
    kind: "note",
    name: nameOf(field, id),
    values: differences([{ key: "name", ...name }, { key: "spec", ...spec }, ...keys]),
    text: text && diffText(side("add"), side("remove"), { isMarkdown: true }),
  };
}

/** How the field differs as two runs leave it. What differs only in a random id does not differ. */
export async function compare(workspace: Workspace, a: string, b: string, scopes: string[]): Promise<Comparison> {
  const { chunks, placements } = await diff(workspace, a, b, scopes);
  const [{ field: first }, { field: second }] = await Promise.all([stateAt(workspace, a), stateAt(workspace, b)]);
  const differing: DifferingRow[] = [
    ...chunks.changed.map((change) => editRow(second, change)),
    ...chunks.renamed
      .filter(({ from, to }) => !isGenerated(pathOf(first, from)) || !isGenerated(pathOf(second, to)))
      .map(({ from, to }) => ({ kind: "renamed", name: `${from} → ${to}`, values: [] })),
    ...chunks.moved.map(({ id, from, to }) => ({
      kind: "moved",
      name: id,
      values: [{ key: "folder", before: from, after: to }],
    })),
    ...placements.changed.map(({ before, after }) => {
      const [was, is] = [detailsOf(before), detailsOf(after)];
      const values = differences(Object.keys(is).map((key) => ({ key, before: was[key], after: is[key] })));
      return { ...subjectOf(second, after), values };
    }),
  ];
  return {
    onlyFirst: loneRows(first, chunks.removed, placements.removed),
    onlySecond: loneRows(second, chunks.added, placements.added),
    differing: differing.filter(({ kind, values, text }) => kind === "renamed" || values.length > 0 || text),
  };
}
