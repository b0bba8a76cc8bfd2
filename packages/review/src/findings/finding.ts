import { type Difference, type DriftFinding, type Field, inWords, plural } from "@fieldwork/core";
import type { LoggedCommit, TreeChange } from "@fieldwork/git";
import type { Entries, State } from "@fieldwork/store/store";
import { type Description, FINDING_KINDS, type FindingKind } from "@fieldwork/workspace/describe/description";
import type { CitedPassage } from "@fieldwork/workspace/evidence";

/** One commit of a run: the unit that a reviewer keeps or drops. */
export interface Finding extends Description {
  /** Its place in the run's review, from 1. */
  number: number;
  /** The same for every run that proposes this on the same chunks. */
  id: string;
  commit: LoggedCommit;
  /** Undefined for a commit that a person added to the branch. */
  dispatch?: string;
  evidence: CitedPassage[];
  /** Changed files that the difference says nothing about, such as code. */
  otherFiles: string[];
  difference: Difference;
  entries: Entries;
  /** The earlier findings that wrote its files or its chunks. */
  needs: Finding[];
  /** The findings, earlier or later, without which it would be half of a change. It is one of them if its own files are tied. */
  ties: Finding[];
  /** `cuts`: it removes text that appears nowhere else in the run. `adds`: it adds any text. */
  cuts: boolean;
  adds: boolean;
  /** Why it cannot be accepted, if a change that it depends on never reached the run's branch. */
  lacks?: string;
  /** What each chunk that it is about said at the time. A scope that it merely joins has an empty string. */
  seen: Map<string, string>;
}

/** A stale line that a run has no commit for. A reviewer can still say no to it. */
export interface UnfixedDrift {
  kind: "unfixed";
  number: number;
  id: string;
  drift: [DriftFinding];
}

/** All that a run proposes. */
export interface Proposal {
  start: State;
  /** The field with all of its findings. */
  end: Field;
  /** The uncommitted files that the run's snapshots hold. */
  carried: TreeChange[];
  /** Every finding of the run, each after those that it needs. */
  all: Finding[];
  /** Those of the run or dispatch that was asked for. */
  own: Finding[];
  unfixed: UnfixedDrift[];
}

/** Whether a reviewer means this finding: by its number, or by the start of its id or of its commit's. */
export const isNamed = (
  name: string,
  { number, id, commit }: { number: number; id: string; commit?: LoggedCommit },
): boolean =>
  String(number) === name || (name.length >= 7 && [id, commit?.id].some((whole) => whole?.startsWith(name)));

export const numbersOf = (findings: readonly { number: number }[]): number[] =>
  findings.map(({ number }) => number).sort((a, b) => a - b);

/** Adds to `reasons` every finding that depends, however indirectly, on one that is already in it. */
export function dropDependents(findings: readonly Finding[], reasons: Map<Finding, string>): void {
  const needing = new Map<Finding, Finding[]>(findings.map((finding) => [finding, []]));
  for (const finding of findings) for (const needed of needsOf(finding)) needing.get(needed)?.push(finding);
  for (const lost of reasons.keys())
    for (const finding of needing.get(lost) ?? [])
      if (!reasons.has(finding)) reasons.set(finding, `it needs finding ${lost.number}`);
}

export const needsOf = (finding: Finding): Finding[] =>
  [...new Set([...finding.needs, ...finding.ties])].filter((needed) => needed !== finding);

const NOUNS: Partial<Record<FindingKind, [one: string, many?: string]>> = {
  fix: ["fix", "fixes"],
  unfixed: ["finding without a fix", "findings without a fix"],
};

/** "2 conflicts, 1 question". */
export function tally(findings: readonly { kind: FindingKind }[]): string {
  const counts = FINDING_KINDS.flatMap((kind) => {
    const { length } = findings.filter((finding) => finding.kind === kind);
    return length === 0 ? [] : plural(length, ...(NOUNS[kind] ?? [inWords(kind)]));
  });
  return counts.join(", ") || "no findings";
}
