import { FieldworkError } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import { type FoundRun, findRuns, requireTarget, type Target } from "@fieldwork/ledger/find-runs";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import { lastReview } from "./last-review.ts";

/**
 * What a verdict is about, read once, so that it is what the person saw. `shown` is the commit that they were shown,
 * where the caller knows it.
 */
export async function targetToJudge(repository: Repository, name: string, shown?: string): Promise<Target> {
  const target = await requireTarget(repository, name);
  if (shown !== undefined && target.tip !== shown)
    throw new FieldworkError("CONFLICT", `${target.id} has changed since it was shown, so nothing was done.`, {
      hint: "Show it again, and read what is new.",
    });
  const meant = name === "last" && (await overtaken(repository, target));
  if (meant)
    throw new FieldworkError("CONFLICT", `You reviewed ${meant}, but the last run is now ${target.id}.`, {
      hint: `Give the id of the one that you mean. \`fieldwork review ${target.id}\` shows the new one.`,
    });
  return target;
}

/** A connected agent or `watch` opens runs unasked, so `last` can change between a review and its verdict. */
async function overtaken(repository: Repository, last: FoundRun): Promise<string | undefined> {
  const isSeen = ({ record }: FoundRun): boolean => lastReview(repository, record.run) !== undefined;
  const crept = (run: FoundRun): boolean => run.record.watch === true && !isSeen(run);
  if (!crept(last)) return undefined;
  const before = (await findRuns(repository)).find((run) => !crept(run));
  if (!before || !isSeen(before)) return undefined;
  const id = before.record.run;
  return (await readVerdicts(repository)).some(({ run }) => run === id) ? undefined : id;
}
