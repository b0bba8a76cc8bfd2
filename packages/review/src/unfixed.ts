import type { DriftFinding } from "@fieldwork/core/drift";
import type { Target } from "@fieldwork/ledger/find-runs";
import { rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import type { Finding, Proposal } from "./findings.ts";

/** A stale line that a run has no commit for. A reviewer can still say no to it. */
export interface Unfixed {
  kind: "unfixed";
  number: number;
  id: string;
  drift: [DriftFinding];
}

/** They are numbered after the commits. */
export function unfixedIn(recorded: readonly DriftFinding[] | undefined, all: readonly Finding[]): Unfixed[] {
  const mended = new Set(all.flatMap(({ drift = [] }) => drift));
  return (recorded ?? [])
    .filter((finding) => !mended.has(finding))
    .map(({ fix: _, ...finding }, at) => ({
      kind: "unfixed",
      number: all.length + at + 1,
      id: finding.id,
      drift: [finding],
    }));
}

export interface UnfixedVerdict {
  /** Those that the reviewer left out. */
  silenced: Unfixed[];
  /** Those that are quiet only because the whole run was rejected or reverted, which accepting it takes back. */
  lifted: Unfixed[];
  /** The names that mean none of them. */
  others: string[];
}

/** What accepting a run `without` some findings says of those that have no fix. */
export function judgeUnfixed(
  { unfixed }: Proposal,
  { record }: Target,
  all: readonly Verdict[],
  without: readonly string[] = [],
): UnfixedVerdict {
  const verdicts = all.filter(({ run }) => run === record.run);
  const isMeant = (name: string, { number, id }: Unfixed): boolean =>
    String(number) === name || (name.length >= 7 && id.startsWith(name));
  const silenced = unfixed.filter((finding) => without.some((name) => isMeant(name, finding)));
  const leftOut = new Set([
    ...silenced.map(({ id }) => id),
    ...verdicts.flatMap((each) => (each.verdict === "accepted" ? each.rejected : [])),
  ]);
  const rejected = rejectedIn(verdicts);
  return {
    silenced,
    lifted: unfixed.filter(({ id }) => rejected.has(id) && !leftOut.has(id)),
    others: without.filter((name) => !silenced.some((finding) => isMeant(name, finding))),
  };
}
