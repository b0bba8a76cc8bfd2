import type { DriftFinding } from "@fieldwork/core";
import type { Target } from "@fieldwork/ledger/find-runs";
import { rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import { type Finding, isNamed, type Proposal, type UnfixedDrift } from "./finding.ts";

/** The recorded stale lines that no commit mends. They are numbered after the commits. */
export function unfixedIn(recorded: readonly DriftFinding[] | undefined, all: readonly Finding[]): UnfixedDrift[] {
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
  silenced: UnfixedDrift[];
  /** Those that are silenced only because the whole run was rejected or reverted. Accepting it lifts that. */
  lifted: UnfixedDrift[];
  /** The names in `without` that match no unfixed finding. */
  others: string[];
}

/** The verdict on a run's findings that have no fix, if the run is accepted without the findings named in `without`. */
export function judgeUnfixed(
  { unfixed }: Proposal,
  { record }: Target,
  all: readonly Verdict[],
  without: readonly string[] = [],
): UnfixedVerdict {
  const verdicts = all.filter(({ run }) => run === record.run);
  const silenced = unfixed.filter((finding) => without.some((name) => isNamed(name, finding)));
  const leftOut = new Set([
    ...silenced.map(({ id }) => id),
    ...verdicts.flatMap((each) => (each.verdict === "accepted" ? each.rejected : [])),
  ]);
  const rejected = rejectedIn(verdicts);
  return {
    silenced,
    lifted: unfixed.filter(({ id }) => rejected.has(id) && !leftOut.has(id)),
    others: without.filter((name) => !silenced.some((finding) => isNamed(name, finding))),
  };
}
