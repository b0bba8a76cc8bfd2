import type { Problem } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import type { State } from "@fieldwork/store/store";
import type { Change, ChangeGuard, Listed } from "@fieldwork/workspace/guards";

/** Whether a path lies where the policies and the agents do. */
export const isRulePath = (path: string): boolean => /^(?:policies|fields\/agents)\//.test(path);

/** The same on a disk that ignores case, with the folders themselves, which a symlink could replace. */
const GOVERNED = /^(?:policies|fields\/agents)(?:\/|$)/i;

/**
 * What the policies have against a change: an amendment without its approval, or a file that would block the agents.
 * `states` are its two sides, where they can be read. A change that touches no policy loads none of that code.
 */
async function governanceProblems(
  repository: Repository,
  change: Change,
  listed: Listed,
  states?: Promise<[State, State]>,
): Promise<Problem[]> {
  const changes = listed.changes.filter(({ path }) => GOVERNED.test(path));
  if (changes.length === 0) return [];
  const [{ amendmentProblems }, { newFaults }, sides] = await Promise.all([
    import("./amendments.ts"),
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

/** The first of these files whose change takes an approval. Fieldwork's own commits pass no hook, so they ask this. */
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
