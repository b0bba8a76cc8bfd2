import { CONFIG_FILE, compareText, FieldworkError, isCertain, type Problem, validate } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { transitionBetween } from "@fieldwork/store/compare";
import { CHANGE_GUARDS, type CommitRange, type Inspection } from "../guards.ts";
import { rangeEnds } from "../range.ts";
import { commitNamed, inWorkspace, stateAt, type Workspace } from "../workspace.ts";
import { brokenLinks } from "./broken-links.ts";
import { listChange, problemsWithoutStore } from "./without-store.ts";

export interface CheckOptions {
  staged?: boolean;
  range?: string;
  at?: string;
}

/** Every problem of one state or, for a change, only those that the change brings. */
export async function check(workspace: Workspace, { staged, range, at }: CheckOptions): Promise<Inspection> {
  if (staged || range !== undefined) {
    const change = range === undefined ? "staged" : await changeOf(workspace, range);
    return orWithoutStore(workspace.cwd, change, () => checkInWorkspace(workspace, change));
  }
  const state = await stateAt(workspace, at);
  const source = at !== undefined && state.head ? { commit: state.head } : "disk";
  const [links, rules] = await Promise.all([
    brokenLinks(workspace, Promise.resolve(state), { source }),
    CHANGE_GUARDS.collect((guard) => guard.stateProblems?.(workspace, state, at !== undefined)),
  ]);
  const problems = [...withLinks(validate(state.field), links), ...rules.flat()];
  const found = await withHints(workspace, problems, at === undefined ? undefined : state.head);
  return at === undefined
    ? joined(found, await CHANGE_GUARDS.collect((guard) => guard.inspectCheckout?.(workspace)))
    : found;
}

/** Judges a change, whatever has become of `fieldwork.yaml` in the working tree. */
export function checkChange(cwd: string, change: CommitRange): Promise<Inspection> {
  return orWithoutStore(cwd, change, () => inWorkspace(cwd, (workspace) => checkInWorkspace(workspace, change)));
}

async function checkInWorkspace(workspace: Workspace, change: CommitRange): Promise<Inspection> {
  const { store, repository } = workspace;
  const listed = await listChange(repository, change, store.status.head);
  const sides = Promise.all([
    store.at(listed.from),
    change === "staged" ? store.staged(listed.changes) : store.at(change.to),
  ]);
  const [inspections, states, guarded, links] = await Promise.all([
    CHANGE_GUARDS.collect((guard) => guard.inspectChange?.(workspace, change, listed)),
    sides,
    CHANGE_GUARDS.collect((guard) => guard.changeProblems?.(repository, change, listed, sides)),
    brokenLinks(
      workspace,
      sides.then(([, after]) => after),
      { source: change === "staged" ? change : { commit: change.to }, since: listed.from },
    ),
  ]);
  const problems = [...withLinks(transitionBetween(...states).newProblems(), links), ...guarded.flat()];
  return joined(await withHints(workspace, problems, change === "staged" ? undefined : change.to), inspections);
}

async function orWithoutStore(
  cwd: string,
  change: CommitRange,
  attempt: () => Promise<Inspection>,
): Promise<Inspection> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof FieldworkError) || error.context.file !== CONFIG_FILE) throw error;
    const repository = await Repository.find(cwd);
    return joined(
      resultOf(await problemsWithoutStore(repository, change)),
      await CHANGE_GUARDS.collect((guard) => guard.inspectChange?.({ repository }, change)),
    );
  }
}

async function withHints(workspace: Workspace, problems: Problem[], commit: string | undefined): Promise<Inspection> {
  if (!problems.some(({ code }) => code === "broken-placement")) return resultOf(problems);
  return resultOf(
    await (await import("../edits/fix-references.ts")).withMoveHints(workspace, problems, commit, "warning"),
  );
}

const withLinks = (problems: Problem[], links: Problem[]): Problem[] =>
  [...problems.filter(isCertain), ...links].sort(
    (a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column,
  );

function joined(found: Inspection, inspections: readonly Inspection[]): Inspection {
  const all = [found, ...inspections];
  return {
    problems: all.flatMap(({ problems }) => problems),
    trips: all.flatMap(({ trips }) => trips),
    notices: all.some(({ notices }) => notices) ? all.flatMap(({ notices = [] }) => notices) : undefined,
  };
}

function resultOf(problems: readonly Problem[]): Inspection {
  return { problems: problems.map(({ about: _, ...problem }) => problem), trips: [] };
}

async function changeOf(workspace: Workspace, range: string): Promise<CommitRange> {
  const [start, end] = rangeEnds(range);
  const [from, to] = await Promise.all([commitNamed(workspace, start), commitNamed(workspace, end)]);
  return { from: (await workspace.repository.mergeBase(from, to)) ?? from, to, base: from, name: range };
}
