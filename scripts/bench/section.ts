import type { Corpus } from "./corpus/notes.ts";

export const UNITS = ["ms", "a second", "MB", "bytes", "count"] as const;
export type Unit = (typeof UNITS)[number];

/** What a section gets: one workspace, with its index built and nothing uncommitted. Its refs and files are put back afterwards. */
export interface Bench {
  corpus: Corpus;
  root: string;
  /** A folder outside the repository, which confined invocables may write to. It is removed with the workspace. */
  scratch: string;
  /** A folder that outlives the workspace, for what is slow to make or install. */
  cache: string;
  git(...args: string[]): string;
  /** Runs the built binary with `--json`, and returns what it printed. */
  fieldwork(...args: string[]): string;
  /** Prints a figure at once, and keeps it for the section's table and the targets. A string says why there is none. */
  report(what: string, value: number | string, unit: Unit): void;
}

/** Measures one workspace. It throws when an answer is wrong. */
export type Section = (bench: Bench) => Promise<void>;
