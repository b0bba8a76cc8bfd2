import { CONFIG_FILE, Field, FieldworkError, isCertain, NO_RECORDS, Overlay, type Problem } from "@fieldwork/core";
import { isRegular, type Repository, readNewVersions, stagedChanges, treeChanges } from "@fieldwork/git";
import { transitionBetween } from "@fieldwork/store/compare";
import { Layout } from "@fieldwork/store/layout";
import type { State } from "@fieldwork/store/store";
import { CHANGE_GUARDS, type CommitRange, type ListedChanges } from "../guards.ts";

export async function listChange(repository: Repository, change: CommitRange, head?: string): Promise<ListedChanges> {
  if (change !== "staged") return { from: change.from, changes: await treeChanges(repository, change.from, change.to) };
  const from = head ?? (await repository.commitOf("HEAD"));
  return { from, changes: await stagedChanges(repository, from) };
}

/** "staged", a commit, or nothing before the first commit. */
type Side = string | undefined;

/**
 * What a change breaks, read from git alone. The store needs a sound `fieldwork.yaml` on disk and on both sides, and
 * a change must be judged without one too: it may break that file, mend it, or be on another branch.
 */
export async function problemsWithoutStore(repository: Repository, change: CommitRange): Promise<Problem[]> {
  const problems = await fieldProblems(repository, change);
  const listed = await listChange(repository, change);
  const guarded = await CHANGE_GUARDS.collect((guard) => guard.changeProblems?.(repository, change, listed));
  return problems.concat(...guarded);
}

async function fieldProblems(repository: Repository, change: CommitRange): Promise<Problem[]> {
  const [from, to] = change === "staged" ? [await repository.commitOf("HEAD"), change] : [change.from, change.to];
  const [was, is] = await Promise.all([from, to].map((side) => layoutOf(repository, side)));
  if (!is) return [];
  if (!(is instanceof Layout)) {
    if (was instanceof Layout || was?.message !== is.message) return [is];
    return [{ ...is, severity: "warning", message: `${is.message} Until that is mended, nothing is checked.` }];
  }
  const earlier = was instanceof Layout ? was : is;
  const states = await Promise.all([stateOf(repository, from, earlier), stateOf(repository, to, is)]);
  return transitionBetween(...states)
    .newProblems()
    .filter(isCertain);
}

/** Reads the wanted files under these roots, by their paths in the workspace. */
async function filesAt(repository: Repository, side: Side, roots: string[], wanted: (path: string) => unknown) {
  if (side === undefined) return [];
  const listed = await (side === "staged"
    ? stagedChanges(repository, undefined, roots)
    : treeChanges(repository, undefined, side, roots));
  const files = listed.filter(({ path, after }) => isRegular(after) && wanted(path));
  return readNewVersions(repository, files);
}

async function layoutOf(repository: Repository, side: Side): Promise<Layout | Problem | undefined> {
  const [config] = await filesAt(repository, side, [CONFIG_FILE], (path) => path === CONFIG_FILE);
  const [, bytes] = config ?? [];
  if (!bytes) return undefined;
  try {
    return new Layout((await import("@fieldwork/store/config")).parseConfig(bytes, repository.prefix));
  } catch (error) {
    if (!(error instanceof FieldworkError)) throw error;
    const { line = 1, column = 1, hint } = error.context;
    return { severity: "error", code: "invalid-config", message: error.message, file: CONFIG_FILE, line, column, hint };
  }
}

async function stateOf(repository: Repository, side: Side, layout: Layout): Promise<State> {
  const [files, { parseFile }] = await Promise.all([
    filesAt(repository, side, layout.roots, (path) => layout.slotOf(path)),
    import("@fieldwork/store/format/parse"),
  ]);
  const entries = new Map(files.map(([{ path }, bytes]) => [path, parseFile(layout, path, bytes)]));
  const records = new Overlay(NO_RECORDS, entries);
  return { field: new Field(records), records, layout, head: undefined };
}
