import { DRIFT, endsOf, type Field, type Placement, placesOfQuote } from "@fieldwork/core";

/** One end of a placement: the chunk, its file, and the passage that was quoted from it. */
export interface CitedPassage {
  id: string;
  file?: string;
  /** The line of the file on which the quote starts, where that was looked up. */
  line?: number;
  quote?: string;
  /** What it is to the finding, such as the dimension that the passage is on. */
  as?: string;
}

export function fileOf(field: Field, id: string): string | undefined {
  const file = field.file(id);
  return file?.chunk.origin === "folder" || file?.chunk.origin === "builtin" ? undefined : file?.path;
}

/** The files of those of these chunks that have one. */
export const filesOf = (field: Field, ids: readonly string[]): Map<string, string> =>
  new Map(
    ids.flatMap((id) => {
      const file = fileOf(field, id);
      return file ? [[id, file]] : [];
    }),
  );

/** The line of a note's file on which a quote starts, however the note is wrapped. */
export function lineOf(field: Field, id: string, quote: string): number | undefined {
  const [place] = placesOfQuote(field.body(id).text ?? "", quote);
  return place && (field.file(id)?.linesAbove ?? 0) + place.line;
}

export const evidenceWithLines = (field: Field, placement: Placement): CitedPassage[] =>
  evidenceFor(field, placement).map((end) => ({
    ...end,
    line: end.quote ? lineOf(field, end.id, end.quote) : undefined,
  }));

export function evidenceFor(field: Field, placement: Placement): CitedPassage[] {
  const { kind, scope_id, quotes } = placement;
  if (kind === DRIFT) return [{ id: scope_id, file: fileOf(field, scope_id), quote: quotes?.[0] }];
  return endsOf(field, placement).map((id, end) => ({ id, file: fileOf(field, id), quote: placement.quotes?.[end] }));
}
