import { type Chunk, inWords, oneLine, openingLine, type Placement } from "@fieldwork/core";
import type { Caveats } from "@fieldwork/search/caveats/caveats";
import type { CitedPassage } from "@fieldwork/workspace/evidence";
import { cyan, dim, lines, table, workspacePlace, wrapped, yellow } from "./terminal.ts";

/** Enough for a whole answer that a model wrote, with its credit. */
export const QUOTE_LENGTH = 1000;

/** A chunk's title, or else its first words. */
export const gist = ({ body }: Chunk, length = 70): string => oneLine(openingLine(body), length);

/** A note's file, or else its id. Every command takes either. */
export const noteAt = (id: string, file: string | undefined, line?: number): string =>
  cyan(file ? workspacePlace({ file, line }) : id);

export function renderChunks(chunks: readonly (Chunk & Caveats)[], files: ReadonlyMap<string, string>): string {
  const marks = ({ retired, tensions, stale }: Caveats): string =>
    [retired && "retired", tensions && "disputed", stale && "stale"].filter(Boolean).join(", ");
  return table(
    chunks.map((chunk) => [
      noteAt(chunk.id, files.get(chunk.id)),
      gist(chunk),
      ...(marks(chunk) ? [yellow(marks(chunk))] : []),
    ]),
  );
}

export function relation({ type, kind, seq }: Placement): string {
  return `${inWords(kind ?? type)}${seq === undefined ? "" : ` #${seq}`}`;
}

export const renderLink = (placement: Placement, ends: readonly string[]): string =>
  ends.join(` ${dim(`─${relation(placement)}→`)} `);

/** Each end's file, with the passage that was quoted from it. */
export function renderEvidence(evidence: readonly CitedPassage[], indent: string): string {
  return lines(
    ...evidence.flatMap(({ id, file, line, quote, as }, at) => [
      (evidence[at - 1]?.id !== id || evidence[at - 1]?.line !== line) && indent + noteAt(id, file, line),
      quote && wrapped(`${indent}  ${as ? `${as.padEnd(8)}  ` : ""}`, dim(`“${oneLine(quote, QUOTE_LENGTH)}”`)),
    ]),
  );
}
