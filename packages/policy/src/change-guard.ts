import type { Problem } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { State } from "@fieldwork/store/store";
import type { ChangeGuard, CommitRange, ListedChanges } from "@fieldwork/workspace/guards";

/** The paths of policies and agents in any case, and their folders themselves, which a symlink could replace. */
const GOVERNED = /^(?:policies|fields\/agents)(?:\/|$)/i;

/**
 * Problems with a change: an unapproved amendment, or an unreadable file that would block the agents. `states` are its
 * two sides, if readable. The code loads only if a policy is touched.
 */
async function governanceProblems(
  repository: Repository,
  change: CommitRange,
  listed: ListedChanges,
  states?: Promise<[State, State]>,
): Promise<Problem[]> {
  const changes = listed.changes.filter(({ path }) => GOVERNED.test(path));
  if (changes.length === 0) return [];
  const [{ amendmentProblems }, { newFaults }, sides] = await Promise.all([
    import("./proposals/amendments.ts"),
    import("./problems.ts"),
    states,
  ]);
  const where =
    change === "staged"
      ? { base: listed.from }
      : { base: change.base ?? change.from, tip: change.to, target: change.name };
  return [
    ...(await amendmentProblems(repository, { changes, ...where })),
    ...(sides ? await newFaults(repository, sides[0].field, sides[1].field, where.tip ?? "") : []),
  ];
}

/** The first of these files whose change needs an approval. Fieldwork's own commits skip git's hooks, so they check it here. */
async function amendmentAmong(paths: readonly string[]): Promise<string | undefined> {
  const near = paths.filter((path) => path.startsWith("policies/"));
  return near.length > 0 ? near.find((await import("@fieldwork/governance/policy/approval")).isEntrenched) : undefined;
}

export const changeGuard: ChangeGuard = {
  needsApproval: amendmentAmong,
  stateProblems: async (workspace, state, isCommitted) =>
    (await import("./problems.ts")).rulebookProblems(workspace, state.field, isCommitted ? state : undefined),
  changeProblems: governanceProblems,
};
