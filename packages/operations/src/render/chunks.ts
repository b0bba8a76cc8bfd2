import { type Chunk, oneLine, type Placement, placeOf } from "@fieldwork/core";
import type { Caveats } from "@fieldwork/search/caveats/caveats";
import type { CitedPassage } from "@fieldwork/workspace/evidence";
import { cyan, dim, lines, table, wrapped, yellow } from "./terminal.ts";

/** Enough for a whole answer that a model wrote, with its credit. */
export const QUOTE_LENGTH = 1000;

/** A chunk's title, or else its first words. */
export function gist({ body: { title, text = "" } }: Chunk, length = 70): string {
  return oneLine(typeof title === "string" ? title : (/\S.*/.exec(text)?.[0] ?? "").replace(/^#+ /, ""), length);
}

export function renderChunks(chunks: readonly (Chunk & Caveats)[]): string {
  const marks = ({ retired, tensions, stale }: Caveats): string =>
    [retired && "retired", tensions && "disputed", stale && "stale"].filter(Boolean).join(", ");
  return table(chunks.map((chunk) => [cyan(chunk.id), gist(chunk), ...(marks(chunk) ? [yellow(marks(chunk))] : [])]));
}

export function relation({ type, kind, seq }: Placement): string {
  return `${kind ?? type}${seq === undefined ? "" : ` #${seq}`}`;
}

/** Each end's file, with the passage that was quoted from it. */
export function renderEvidence(evidence: readonly CitedPassage[], indent: string): string {
  return lines(
    ...evidence.flatMap(({ id, file = id, line, quote, as }, at) => [
      (evidence[at - 1]?.id !== id || evidence[at - 1]?.line !== line) && `${indent}${cyan(placeOf({ file, line }))}`,
      quote && wrapped(`${indent}  ${as ? `${as.padEnd(8)}  ` : ""}`, dim(`“${oneLine(quote, QUOTE_LENGTH)}”`)),
    ]),
  );
}
