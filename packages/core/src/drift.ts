export const DRIFT_KINDS = ["link", "path", "command", "name", "value", "copy", "superseded", "conflict"] as const;
export type DriftKind = (typeof DRIFT_KINDS)[number];

export interface DriftEvidence {
  file: string;
  line?: number;
  quote?: string;
}

/** A line of a document that no longer holds. Paths are from the top of the repository, and lines count from 1. */
export interface DriftFinding {
  /** Stays the same until the line's text changes, wherever the line moves in its file. */
  id: string;
  kind: DriftKind;
  file: string;
  line: number;
  /** Where the stale words start, from 1. */
  column: number;
  /** The whole line as it stands, without its line break. */
  text: string;
  /** The stale words. */
  quote: string;
  why: string;
  /** The commit that made it untrue. */
  since?: string;
  evidence: DriftEvidence[];
  /**
   * The whole line as it should read, and the subject of the commit that would make it so. Findings on one line share
   * one fix.
   */
  fix?: { text: string; subject: string };
}

export interface DriftReport {
  /** The most certain first. */
  findings: DriftFinding[];
  read: { documents: number; lines: number; commits: number };
  /** Documents that were not checked, grouped by reason. */
  passedOver: { why: string; files: string[] }[];
  /** What could not be read, a sentence each. */
  unread: string[];
  /** With `--meaning`: how many clusters the model gave no answer on, if any. */
  unanswered?: number;
  /** How many findings were left out because they were rejected before or silenced. */
  quiet: number;
}

/** As an editor opens it. */
export const placeOf = ({ file, line }: Pick<DriftEvidence, "file" | "line">): string =>
  line ? `${file}:${line}` : file;
