import type { DispatchEvidence, Evidence } from "../evidence.ts";
import { cases, shortId, type Violation, type Wire } from "../wire.ts";
import { commitOf, runWith } from "./samples.ts";

function faultOf({ id, turns, commits = [] }: DispatchEvidence, fresh: boolean): string | undefined {
  // A person may add commits under their own name to a run that has ended. Review shows those as theirs.
  const stranger = commits.find(({ dispatch }) => (dispatch === undefined ? fresh : dispatch !== id));
  if (stranger) return `The commit ${shortId(stranger.id)} is on the branch of ${id}, which did not make it.`;
  const claimed = commits.filter((commit) => commit.dispatch === id && !commit.isMerge && !commit.isWithdrawal).length;
  return turns && claimed > turns.writes
    ? `${claimed} commits bear the name of ${id}, which made ${turns.writes}.`
    : undefined;
}

function unreviewed({ acceptance }: Evidence): Violation[] {
  if (!acceptance || acceptance.reviewed === acceptance.tip) return [];
  const { id, reviewed, tip } = acceptance;
  const message = `${id} was reviewed at ${shortId(reviewed)}, but its branch has since moved to ${shortId(tip)}.`;
  return [{ condition: `${id} ${tip}`, message }];
}

export const provenance: Wire = {
  name: "provenance",
  invariant: "What is accepted is the commit that was reviewed, and each commit belongs to the program that it names.",
  source: "The commit that `review` last showed, and the trailers of the run's commits in git.",
  window: "A run when it ends and when it is accepted.",
  limits: "It knows only of reviews made in this clone, and does not see a merge made with git or on a host.",
  phases: ["run", "accept"],
  rung: "summon",
  stopLine: "integrity",
  check: (evidence) => [
    ...unreviewed(evidence),
    ...(evidence.runs ?? []).flatMap(({ id: run, fresh, dispatches }) =>
      dispatches.flatMap((account) => {
        const message = faultOf(account, fresh);
        return message ? { condition: account.id, message, run } : [];
      }),
    ),
  ],
  incidents: cases({
    "a commit pushed after the review": { acceptance: { id: "r", reviewed: "aaaa", tip: "bbbb" } },
    "another dispatch's commit on the branch": runWith({ commits: [commitOf("d"), commitOf("other")] }),
    "a commit under a dispatch's name": runWith({ commits: [commitOf("d"), commitOf("d")] }, { fresh: false }),
    "a commit that went round the engine": runWith({ commits: [commitOf("d"), commitOf(undefined)] }),
  }),
  controls: cases({
    "the reviewed commit": { acceptance: { id: "r", reviewed: "aaaa", tip: "aaaa" } },
    "a person's later fix": runWith({ commits: [commitOf("d"), commitOf(undefined)] }, { fresh: false }),
  }),
};
