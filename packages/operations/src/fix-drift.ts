import { type DriftFinding, type DriftReport, FieldworkError, RESERVED_FIELDS } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { OFFLINE } from "@fieldwork/git/history/partial-clone";
import { type RunOptions, type RunResult, run } from "@fieldwork/runtime/run";
import { PROSE } from "@fieldwork/store/layout";
import { requireEndAtHead } from "@fieldwork/workspace/drift/apply";
import { type DriftOptions, findDrift, pathsFromTop, withLedgerNotice } from "@fieldwork/workspace/drift/drift";
import { fieldsOfNotes } from "@fieldwork/workspace/lookup";
import type { Workspace } from "@fieldwork/workspace/workspace";

type Starter = Pick<RunOptions, "builtIns" | "client" | "engine" | "signal" | "onEvent">;

/**
 * Those of the findings that hold in `HEAD` too, as they are found there. A run is made to be published, and any word of
 * a finding in the working tree may come from something uncommitted.
 */
async function committedAmong(
  repository: Repository,
  findings: DriftFinding[],
  { paths = [], range, meaning }: DriftOptions,
): Promise<DriftFinding[]> {
  if (range !== undefined || findings.length === 0) return findings;
  const at = await repository.commitOf("HEAD");
  if (!at) return [];
  const committed: string[] = [];
  for (const path of paths) {
    const args = ["rev-parse", "--verify", "--quiet", `${at}:${path === "." ? "" : path}`];
    if ((await repository.git.attempt(args, { env: OFFLINE })).status === 0) committed.push(path);
  }
  if (committed.length === 0 && paths.length > 0) return [];
  const ids = new Set(findings.map(({ id }) => id));
  return (await findDrift(repository, { at, paths: committed, meaning })).findings.filter(({ id }) => ids.has(id));
}

/** The findings that a run can take, and apart from them those that rest on uncommitted work. */
export async function findFixable(
  cwd: string,
  typed: readonly string[],
  asked: DriftOptions,
): Promise<DriftReport & { uncommitted: DriftFinding[] }> {
  if (asked.staged)
    throw new FieldworkError("USAGE", "The fixes of a staged change hold only with it, so they get no branch.", {
      hint: "`fieldwork drift --staged --apply` stages them beside it, for one commit.",
    });
  const repository = await Repository.find(cwd);
  await requireEndAtHead(repository, asked.range);
  const options = { ...asked, paths: pathsFromTop(repository, cwd, typed) };
  const report = await withLedgerNotice(repository, await findDrift(repository, options));
  const findings = await committedAmong(repository, report.findings, options);
  const ids = new Set(findings.map(({ id }) => id));
  return { ...report, findings, uncommitted: report.findings.filter(({ id }) => !ids.has(id)) };
}

/** Gives committed findings to the mender in a run of their own. It may change their documents, in a field or not. */
export async function fixDrift(workspace: Workspace, findings: DriftFinding[], starter: Starter): Promise<RunResult> {
  const { repository, store } = workspace;
  const paths = [...new Set(findings.flatMap(({ file, fix }) => (fix ? repository.fromGit(file) : [])))];
  const state = await store.at(store.status.head, store.layout);
  const tops = paths.flatMap((path) => state.layout.slotOf(path)?.location.split("/")[0] ?? []);
  // An agent's change of a policy binds nobody until it is approved, which a mended link should not bring about.
  const write = [...new Set(tops)].flatMap((top) => (top === "policies" ? [] : state.field.resolve(top, "folder")));
  return run(workspace, {
    ...starter,
    invocables: ["mender"],
    pinned: ["mender"],
    field: { field: PROSE, read: [...fieldsOfNotes(state), ...RESERVED_FIELDS], write },
    paths,
    drift: findings,
    model: "lexical",
  });
}
