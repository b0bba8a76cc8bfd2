/** The public shapes of the field, as commands and the protocol show them. */

export type PlacementType = "instance" | "relates";

export interface PlacementDetail {
  type: PlacementType;
  seq?: number;
  kind?: string;
  why?: string;
  /** The passage in the chunk, then the passage in the scope. */
  quotes?: string[];
  score?: number;
}

export interface Placement extends PlacementDetail {
  chunk_id: string;
  scope_id: string;
}

export interface Spec {
  ordered?: boolean;
  accepts?: string[];
  required?: string[];
  unique?: string[];
  propagate?: boolean;
}

export interface Body {
  text?: string;
  [key: string]: unknown;
}

export interface Chunk {
  id: string;
  name?: string;
  spec: Spec;
  body: Body;
  /** The scopes that this chunk is placed on. */
  placements: Placement[];
}

export interface ConnectedScope {
  id: string;
  name?: string;
  shared: number;
  instance: number;
  relates: number;
}

export interface ScopeResult {
  scope: Chunk[];
  head: string;
  chunks: { total: number; in_scope: number; instance: number; relates: number; items: Chunk[] };
  connected: ConnectedScope[];
}

/** These kinds have no direction: A on B and B on A are the same placement. */
const SYMMETRIC_KINDS = new Set(["binding", "tension"]);

export function isSymmetric(placement: PlacementDetail): boolean {
  return placement.type === "relates" && SYMMETRIC_KINDS.has(placement.kind ?? "");
}

/** Two placements with the same key are one placement, however many files hold it. */
export function placementKey(placement: Placement): string {
  const { chunk_id: a, scope_id: b, type, kind = "" } = placement;
  return isSymmetric(placement) && b < a ? `${b}\0${a}\0${type}\0${kind}` : `${a}\0${b}\0${type}\0${kind}`;
}

/** Copies only the keys of a detail that are set, always in the same order. */
export function detailOf({ type, seq, kind, why, quotes, score }: PlacementDetail): PlacementDetail {
  const detail: PlacementDetail = { type };
  if (seq !== undefined) detail.seq = seq;
  if (kind !== undefined) detail.kind = kind;
  if (why !== undefined) detail.why = why;
  if (quotes !== undefined) detail.quotes = quotes;
  if (score !== undefined) detail.score = score;
  return detail;
}

/** Orders by code unit, so that no answer depends on the machine's locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A chunk's title, or else the first line that a reader of its text would see. */
export function openingLine({ title, text = "" }: Chunk["body"]): string {
  if (typeof title === "string") return title;
  return (/\S.*/.exec(text.replace(/^(?:\s*<!--.*?-->)+/s, ""))?.[0] ?? "").replace(/^#+ /, "");
}
