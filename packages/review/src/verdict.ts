import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type FoundRun, findRuns, requireTarget, type Target } from "@fieldwork/ledger/find-runs";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import type { Finding, UnfixedDrift } from "./findings/finding.ts";
import { lastReview } from "./last-review.ts";

/**
 * Finds the run to judge, and refuses if it may not be what the person saw. `shown` is the commit that they were shown,
 * where the caller knows it.
 */
export async function targetToJudge(repository: Repository, name: string, shown?: string): Promise<Target> {
  const target = await requireTarget(repository, name);
  if (shown !== undefined && target.tip !== shown)
    throw new FieldworkError("CONFLICT", `${target.id} has changed since it was shown, so nothing was done.`, {
      hint: "Show it again, and read what is new.",
    });
  const meant = name === "last" && (await reviewedBeforeLast(repository, target));
  if (meant)
    throw new FieldworkError("CONFLICT", `You reviewed ${meant}, but the last run is now ${target.id}.`, {
      hint: `Give the id of the one that you mean. \`fieldwork review ${target.id}\` shows the new one.`,
    });
  return target;
}

/**
 * The run that the person reviewed and has not judged, if an agent or `watch` has since opened a newer one and so
 * changed what `last` means.
 */
async function reviewedBeforeLast(repository: Repository, last: FoundRun): Promise<string | undefined> {
  const isSeen = ({ record }: FoundRun): boolean => lastReview(repository, record.run) !== undefined;
  const isUnseenWatch = (run: FoundRun): boolean => run.record.watch === true && !isSeen(run);
  if (!isUnseenWatch(last)) return undefined;
  const before = (await findRuns(repository)).find((run) => !isUnseenWatch(run));
  if (!before || !isSeen(before)) return undefined;
  const id = before.record.run;
  return (await readVerdicts(repository)).some(({ run }) => run === id) ? undefined : id;
}

export function requireEnded({ id, record }: Target): void {
  if (record.status === "running" && !record.watch)
    throw new FieldworkError("CONFLICT", `${id} is still running.`, {
      hint: record.queue
        ? `It is with the workers: \`fieldwork collect ${record.run}\` fetches it.`
        : "Let it end, or stop it with Ctrl-C, which keeps its work.",
    });
}

/** What a verdict on these findings names. Several stale phrases may share a line, and so a fix. */
const idsJudged = (findings: readonly Pick<Finding, "id" | "drift">[]): string[] => [
  ...new Set(findings.flatMap(({ id, drift = [] }) => [id, ...drift.map((each) => each.id)])),
];

const MOST_SCORES = 400;

/** What calibration needs to know of the findings that were judged. Of very many, it is an even sample. */
function scoresOf(findings: readonly Finding[]): Verdict["scores"] {
  const scored = findings.flatMap(({ id, placement: { kind, score } = {} }) =>
    kind === undefined || score === undefined ? [] : { id, kind, score },
  );
  return scored.filter((_, at) => at % Math.ceil(scored.length / MOST_SCORES) === 0);
}

/** A verdict as the ledger keeps it. Calibration learns from `scored`. */
export function verdictOn(
  { record, dispatch, tip }: Target,
  verdict: Verdict["verdict"],
  judged: Record<"accepted" | "rejected", readonly (Finding | UnfixedDrift)[]>,
  scored: readonly Finding[],
): Omit<Verdict, "at"> {
  const accepted = idsJudged(judged.accepted);
  // Of two findings that propose the very same, one may have been kept and the other left out.
  const rejected = idsJudged(judged.rejected).filter((id) => !accepted.includes(id));
  const scores = scoresOf(scored);
  return { verdict, run: record.run, dispatch, reviewed: tip, accepted, rejected, field: record.field, scores };
}
