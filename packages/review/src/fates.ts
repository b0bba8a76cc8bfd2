import { type Fate, groupBy, LEFT_OUT } from "@fieldwork/core";
import type { Target } from "@fieldwork/ledger/find-runs";
import { rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import type { Finding, UnfixedDrift } from "./findings/finding.ts";
import type { PlannedRun } from "./plan/read-plan.ts";
import { broughtIn, select } from "./selection.ts";

type StoredRemark = NonNullable<Verdict["remarks"]>[number];

/** A later accept that takes a finding outdates what an earlier one said of it. One accept may fill several records. */
function latestRemarks(accepts: readonly Verdict[]): Map<string, StoredRemark> {
  const latest = new Map<string, StoredRemark>();
  for (const records of groupBy(accepts, ({ at }) => at).values()) {
    for (const id of records.flatMap(({ accepted }) => accepted)) latest.delete(id);
    for (const remark of records.flatMap(({ remarks = [] }) => remarks)) latest.set(remark.id, remark);
  }
  return latest;
}

/** The fates of the findings that have been judged or merged, by their numbers. */
export function fatesOf(
  target: Target,
  verdicts: readonly Verdict[],
  { run, proposal, plan }: PlannedRun,
): Record<number, Fate> {
  const own = verdicts.filter((each) => each.run === run.id);
  const accepts = own.filter(({ verdict }) => verdict === "accepted");
  const remarks = latestRemarks(accepts);
  const [rejected, refused] = [rejectedIn(own), rejectedIn(accepts)];
  const barred = new Map(select(proposal, target, own, []).dropped.map(({ finding, reason }) => [finding, reason]));
  // A dispatch that was accepted alone may since have been reset away, or have gone into another branch.
  const present = new Set(plan?.present);
  const brought = broughtIn(proposal.own, run.id, verdicts, run.here);
  const inBranch = new Set(run.here ? brought : brought.filter((finding) => present.has(finding)));
  const wasJudgedWhole = run.here && accepts.some(({ reviewed }) => reviewed === target.tip);

  const fateOf = (finding: Finding): Fate | undefined => {
    if (run.settled) return { state: "settled" };
    const remark = remarks.get(finding.id);
    if (inBranch.has(finding)) return { state: "accepted", reason: remark?.in_part ? remark.reason : undefined };
    if (own.length === 0) return run.status === "reverted" ? { state: "reverted" } : undefined;
    const reason = barred.get(finding) ?? (remark?.in_part ? undefined : remark?.reason);
    if (reason) return { state: "left out", reason };
    if (run.status === "rejected" || run.status === "reverted") return { state: run.status };
    return wasJudgedWhole ? { state: "left out", reason: "it did not apply when the run was accepted" } : undefined;
  };
  const fateOfUnfixed = ({ id }: UnfixedDrift): Fate | undefined => {
    if (run.settled) return { state: "settled" };
    if (!rejected.has(id)) return undefined;
    return refused.has(id) ? { state: "left out", reason: LEFT_OUT } : { state: "rejected" };
  };
  const fates = [
    ...proposal.own.map((finding) => [finding.number, fateOf(finding)] as const),
    ...proposal.unfixed.map((finding) => [finding.number, fateOfUnfixed(finding)] as const),
  ];
  return Object.fromEntries(fates.flatMap(([number, fate]) => (fate ? [[number, fate]] : [])));
}
