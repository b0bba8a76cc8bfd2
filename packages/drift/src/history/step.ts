import type { Requirement } from "../tree/manifests.ts";

/** Lines that a commit took out of a file, and those that it put in their place. */
export interface Hunk {
  /** The number of the first line on each side. */
  oldLine: number;
  newLine: number;
  removed: string[];
  added: string[];
}

export interface FilePatch {
  /** After the commit, unless it deleted the file. */
  path: string;
  hunks: Hunk[];
}

/** The offsets of some words in a line before an edit, and of their replacement after it. */
export type Swap = [start: number, end: number, newStart: number, newEnd: number];

/** A line that was changed, and is still recognisably the same line. */
export interface ChangedLine {
  file: string;
  line: number;
  before: string;
  after: string;
  swaps: Swap[];
  /** The line opens a block, which was rewritten with it. So it may declare another thing, and not a new name. */
  opensRewrite?: true;
}

/** A line of code that was taken out, with those of its names that the commit wrote nowhere else. */
export interface Removal {
  file: string;
  line: number;
  text: string;
  names: string[];
}

/** A heading or an explicit anchor that was taken out, and the one that took its place. */
export interface LostAnchor {
  file: string;
  before: string;
  after?: string;
}

export interface ChangedSetting {
  file: string;
  key: string;
  old: string;
}

/** How many steps at the end of a history count as recent. */
export const RECENT_STEPS = 5;

/** What one commit did, as far as it can affect a document. It depends on that commit alone, so it can be cached. */
export interface HistoryStep {
  /** Changes that are not committed yet have none. */
  commit?: string;
  moved: [from: string, to: string][];
  deleted: string[];
  /** The edits of documents, and those of code lines that held a name which the commit removed. */
  edits: ChangedLine[];
  /** The other small edits of code, and those of tests. They are read only for recent steps, and count only then. */
  minorEdits?: ChangedLine[];
  settings: ChangedSetting[];
  removals: Removal[];
  anchors: LostAnchor[];
  /** The versions that manifests asked for in the lines that it took out. */
  versions: (Requirement & { file: string })[];
  /** The documents in which it wrote a heading. */
  grew: string[];
  /** The hashes of the lines that it wrote in documents. A line that only moved is not among them. */
  wrote: number[];
}
