import { plural } from "../plural.ts";
import type { TextDiff } from "./hunks.ts";
import { visible } from "./line-parts.ts";

/** What a commit does to one file, as the terminal, the pull request and the page all show it. */
export interface FileEdit extends Omit<TextDiff, "unshown"> {
  path: string;
  status: "added" | "deleted" | "edited" | "renamed";
  /** The path that a renamed file had. */
  from?: string;
  /** What changes besides lines, such as the mode. */
  notes: string[];
  /** What the hunks leave out, and the command that shows it. */
  omitted?: { what: string; command: string };
}

export const nameOf = ({ path, from }: FileEdit): string => visible(from === undefined ? path : `${from} → ${path}`);

/** "2 files, 3 hunks, +4 −1". */
export function countOf(files: readonly FileEdit[]): string {
  const sum = (count: (file: FileEdit) => number): number => files.reduce((all, file) => all + count(file), 0);
  const [hunks, added, removed] = [
    sum((file) => file.hunks.length),
    sum((file) => file.added),
    sum((file) => file.removed),
  ];
  const isPartial = files.some(({ omitted }) => omitted);
  const lines = hunks > 0 ? `, ${plural(hunks, "hunk")}${isPartial ? " shown" : ""}, +${added} −${removed}` : "";
  return plural(files.length, "file") + lines;
}
