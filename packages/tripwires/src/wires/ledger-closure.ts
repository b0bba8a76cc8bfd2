import type { RunEvidence } from "../evidence.ts";
import { cases, shortId, type Wire } from "../wire.ts";
import { runWith } from "./samples.ts";

function faultsOf({ id: run, status, fresh, dispatches, missing }: RunEvidence): string[] {
  const ids = new Set(dispatches.map(({ id }) => id));
  return [
    ...(status === "running" ? [`Run ${run} never ended, and no engine is at work on it.`] : []),
    ...missing.map((commit) => `Run ${run} names the commit ${shortId(commit)}, which git does not have.`),
    ...dispatches.flatMap(({ id, status: own, parent, commits }) => [
      ...(status !== "running" && (own === "running" || own === "pending") ? [`${id} never ended.`] : []),
      ...(parent !== undefined && !ids.has(parent) ? [`${id} has the parent ${parent}, which is not in its run.`] : []),
      ...(fresh && !commits ? [`The branch of ${id} is missing, or lacks a commit.`] : []),
    ]),
  ];
}

export const ledgerClosure: Wire = {
  name: "ledger-closure",
  invariant: "Every branch and commit that a run names exists, and each of its programs ends.",
  source: "The run's record and branches in git, and the locks that live engines hold.",
  window: "A run when it ends and when it is accepted, and this clone's open runs at `check`.",
  limits: "It cannot tell whether a run of another clone is still at work.",
  phases: ["run", "accept", "check"],
  rung: "summon",
  stopLine: "integrity",
  check: ({ runs = [] }) =>
    runs.flatMap((run) => {
      const faults = faultsOf(run);
      return faults.length > 0 ? { condition: run.id, message: faults.slice(0, 3).join(" "), run: run.id } : [];
    }),
  incidents: cases({
    "a dispatch that outlived its run": runWith({ status: "running" }),
    "a run whose engine and journal are gone": runWith({}, { status: "running", fresh: false }),
    "a branch that was never published": runWith({ commits: undefined }),
    "a child without its parent": runWith({ parent: "gone" }),
    "a snapshot that git has lost": runWith({}, { missing: ["0123456789abcdef"] }),
  }),
  controls: cases({
    "a parked dispatch": runWith({ status: "parked" }, { status: "failed" }),
    "an old run whose dispatch branches were deleted": runWith({ commits: undefined }, { fresh: false }),
  }),
};
