import { linkWith } from "../route.ts";

/** What the address names as its run, to show no proposals. */
export const NO_RUN = "none";

/** A place in a note. `line` is the file's. */
export interface Spot {
  quote?: string;
  line?: number;
  section?: string;
}

/** The part of the address that says what the reader shows. With no id it is closed. */
export const reading = (chunk?: string, { quote, line, section }: Spot = {}): Record<string, string | undefined> => ({
  chunk,
  quote,
  line: line?.toString(),
  section,
});

export const chunkLink = (id?: string, spot?: Spot): string => linkWith(reading(id, spot));

export const folderLink = (folder: string): string => linkWith({ ...reading(), q: undefined, folder });

export const spotIn = (query: URLSearchParams): Spot => ({
  quote: query.get("quote") ?? undefined,
  line: Number.parseInt(query.get("line") ?? "", 10) || undefined,
  section: query.get("section") ?? undefined,
});
