import { FieldworkError, LEFT_OUT } from "@fieldwork/core";
import type { Target } from "@fieldwork/ledger/find-runs";
import { RUN_ID } from "@fieldwork/ledger/names";
import { rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import { dropDependents, type Finding, isNamed, needsOf, type Proposal } from "./findings/finding.ts";

export interface Dropped {
  finding: Finding;
  reason: string;
}

export interface FindingSelection {
  /** In the order of their commits. */
  chosen: Finding[];
  /** Those that the reviewer named, which are remembered as rejected. */
  refused: Finding[];
  dropped: Dropped[];
}

/** The findings that a person can also decide outside their run. */
export const SETTLED_KINDS: readonly string[] = ["fix", "unfixed", "drift", "tension", "question"];

/** The findings to take: the target's own less those named, with what they need and without what needs the others. */
export function select(
  { all, own, unfixed }: Proposal,
  target: Target,
  verdicts: readonly Verdict[],
  without: readonly string[],
): FindingSelection {
  const refused = [...new Set(without.map((name) => findingNamed(all, name, all.length + unfixed.length)))];
  const reasons = new Map(refused.map((finding) => [finding, LEFT_OUT]));
  // Accepting a run or dispatch overrules its own earlier rejection. A rejection of a part of it still stands.
  const stillRejected = new Map<string, string>();
  for (const { run, dispatch, verdict, accepted, rejected } of verdicts) {
    if (run !== target.record.run) continue;
    const overruled = verdict !== "accepted" && (dispatch === undefined || dispatch === target.dispatch);
    for (const id of accepted) stillRejected.delete(id);
    if (overruled) continue;
    for (const id of rejected) stillRejected.set(id, verdict === "accepted" ? LEFT_OUT : "it was rejected earlier");
  }
  const dismissed = dismissedIn(verdicts, target.record.run);
  for (const finding of all) {
    const isDismissed =
      SETTLED_KINDS.includes(finding.kind) && [finding, ...(finding.drift ?? [])].some(({ id }) => dismissed.has(id));
    const reason = stillRejected.get(finding.id) ?? (isDismissed ? "it has been dismissed since" : finding.lacks);
    if (reason && !reasons.has(finding)) reasons.set(finding, reason);
  }
  dropDependents(all, reasons);
  const wanted = new Set(own.filter((finding) => !reasons.has(finding)));
  for (const finding of wanted) for (const needed of needsOf(finding)) wanted.add(needed);
  const dropped = own.flatMap((finding) =>
    reasons.has(finding) ? { finding, reason: reasons.get(finding) ?? "" } : [],
  );
  return { chosen: all.filter((finding) => wanted.has(finding)), refused, dropped };
}

/**
 * The fingerprints that a person has said no to one by one, outside this run. Turning down a whole other run does not
 * count, or choosing the better of two runs would cost it all that they share.
 */
function dismissedIn(verdicts: readonly Verdict[], run: string): Set<string> {
  const isOnWholeRun = (each: Verdict): boolean => each.verdict !== "accepted" && RUN_ID.test(each.run);
  return rejectedIn(verdicts.filter((each) => each.run !== run && !isOnWholeRun(each)));
}

/** Whether a run's verdicts say what came in. Otherwise git or a host merged it, and it came in entire. */
export const wasPicked = (own: readonly Verdict[]): boolean =>
  takenBy(own).size > 0 &&
  own.findLast(({ dispatch, verdict }) => dispatch === undefined && verdict !== "rejected")?.verdict === "accepted";

/** The fingerprints that one run's verdicts have brought in and not taken back. */
export function takenBy(own: readonly Verdict[]): Set<string> {
  const taken = new Set<string>();
  for (const { verdict, accepted, rejected, remarks = [] } of own) {
    if (verdict === "rejected") continue;
    // An earlier accept that took these has been reset away, or went into another branch.
    for (const { id, in_part } of remarks) if (!in_part) taken.delete(id);
    for (const id of accepted) taken.add(id);
    for (const id of rejected) taken.delete(id);
  }
  return taken;
}

/**
 * Those of a run's findings that have been brought in since it was last reverted. `here` says that the run is in the
 * current branch.
 */
export function broughtIn(
  findings: readonly Finding[],
  run: string,
  verdicts: readonly Verdict[],
  here: boolean,
): Finding[] {
  const own = verdicts.filter((verdict) => verdict.run === run);
  const [taken, isJudged] = [takenBy(own), wasPicked(own)];
  if (isJudged && !here) return [];
  return findings.filter(({ id }) => taken.has(id) || (here && !isJudged));
}

function findingNamed(findings: readonly Finding[], name: string, count: number): Finding {
  const found = findings.find((finding) => isNamed(name, finding));
  if (found) return found;
  throw new FieldworkError("USAGE", `This run has no finding "${name}".`, {
    hint: `Use the numbers that \`fieldwork review\` shows, 1 to ${count}.`,
  });
}
