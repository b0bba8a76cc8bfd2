import { plural } from "@fieldwork/core";
import type { DriftOptions } from "@fieldwork/workspace/drift/drift";
import { findFixable, fixDrift } from "../../fix-drift.ts";
import { Outcome, type Person } from "../../operation.ts";
import {
  dim,
  firstFew,
  lines,
  PRIVATE_BRANCH,
  paragraphs,
  renderDriftFinding,
  renderSummary,
  WITHOUT_FIX,
  yellow,
} from "../../render/index.ts";
import { runOutcome, withProgress } from "../running.ts";
import { readingHistory } from "./history-progress.ts";

const SHOWN = 10;

export async function fixOnBranch(person: Person, typed: string[], asked: DriftOptions): Promise<Outcome> {
  const report = await readingHistory(person, (onProgress) => findFixable(person.cwd, typed, { ...asked, onProgress }));
  const { findings, uncommitted } = report;
  const hasFix = findings.some(({ fix }) => fix);
  const found = (): string =>
    paragraphs(
      ...firstFew(findings, SHOWN, renderDriftFinding, `which ${hasFix ? "the review" : "`fieldwork drift`"} lists`),
      uncommitted.length > 0 && yellow("These rest on uncommitted work, and so go on no branch:"),
      ...uncommitted.map(renderDriftFinding),
      lines(
        renderSummary({ ...report, findings: [...findings, ...uncommitted] }),
        uncommitted.some(({ fix }) => fix) &&
          yellow("For the fixes of uncommitted work, commit it first, or run `fieldwork drift --apply`."),
        !hasFix && findings.length > 0 && `No branch was made. ${WITHOUT_FIX}`,
      ),
    );
  if (!hasFix) return new Outcome({ run: null, dispatches: [], trips: [], ...report }, found);
  return withProgress(person, async (workspace, starter, told) => {
    // Files that cannot be read as notes are mended like any other.
    const { unreadable: _, ...result } = await fixDrift(workspace, findings, starter);
    const { run: made, dispatches, notices } = result;
    const [outcome, commits] = [runOutcome(result, told), dispatches[0]?.commits ?? 0];
    const wanted = new Set(findings.flatMap(({ file, line, fix }) => (fix ? `${file}:${line}` : []))).size;
    const ending = (): string =>
      lines(
        ...notices.map(yellow),
        commits < wanted &&
          yellow(
            `${plural(wanted - commits, "fix", "fixes")} could not be made: the line has changed, or no agent may edit it.`,
          ),
        `${plural(commits, "commit")} on the branch ${made.branch}. Your files have not changed.`,
        result.private && dim(PRIVATE_BRANCH),
        `Next: fieldwork review ${made.id}`,
      );
    const text = (): string => paragraphs(found(), outcome.failed ? outcome.text() : ending());
    return new Outcome({ ...result, ...report }, text, outcome.failed);
  });
}
