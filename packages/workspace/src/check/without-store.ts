import { posix } from "node:path";
import { CONFIG_FILE, Field, FieldworkError, isCertain, NO_RECORDS, Overlay, type Problem } from "@fieldwork/core";
import { isRegular, type Repository, readEach, stagedChanges, treeChanges } from "@fieldwork/git";
import { transitionBetween } from "@fieldwork/store/compare";
import { Layout } from "@fieldwork/store/layout";
import type { State } from "@fieldwork/store/store";
import { CHANGE_GUARDS, type CommitRange, type ListedChanges } from "../guards.ts";

export async function listChange(repository: Repository, change: CommitRange, head?: string): Promise<ListedChanges> {
  if (change !== "staged") return { from: change.from, changes: await treeChanges(repository, change.from, change.to) };
  const from = head ?? (await repository.commitOf("HEAD"));
  return { from, changes: await stagedChanges(repository, from) };
}

/** Reads the files under these roots, by their paths in the workspace. */
type Reader = (roots: string[], wanted: (path: string) => unknown) => Promise<Map<string, Buffer>>;

/**
 * What a change breaks, read from git alone. The store needs a sound `fieldwork.yaml` on disk and on both sides, and
 * a change must be judged without one too: it may break that file, mend it, or be on another branch.
 */
export async function problemsWithoutStore(
  repository: Repository,
  prefix: string,
  change: CommitRange,
): Promise<Problem[]> {
  const within = repository.within(prefix);
  const problems = await fieldProblems(repository, prefix, change);
  const listed = await listChange(within, change);
  return problems.concat(...(await CHANGE_GUARDS.collect((guard) => guard.changeProblems?.(within, change, listed))));
}

async function fieldProblems(repository: Repository, prefix: string, change: CommitRange): Promise<Problem[]> {
  const from = change === "staged" ? await repository.commitOf("HEAD") : change.from;
  const before = readerOf(repository, prefix, from);
  const after = readerOf(repository, prefix, change === "staged" ? change : change.to);
  const [was, is] = await Promise.all([before, after].map((read) => layoutOf(read, prefix)));
  if (!is) return [];
  if (!(is instanceof Layout)) {
    if (was instanceof Layout || was?.message !== is.message) return [is];
    return [{ ...is, severity: "warning", message: `${is.message} Until that is mended, nothing is checked.` }];
  }
  const states = await Promise.all([stateOf(before, was instanceof Layout ? was : is), stateOf(after, is)]);
  return transitionBetween(...states)
    .newProblems()
    .filter(isCertain);
}

function readerOf(repository: Repository, prefix: string, source: string | undefined): Reader {
  return async (roots, wanted) => {
    if (source === undefined) return new Map();
    const paths = roots.map((root) => repository.fromGit(posix.join(prefix, root)) || ".");
    const listed = await (source === "staged"
      ? stagedChanges(repository, undefined, paths)
      : treeChanges(repository, undefined, source, paths));
    const files = listed.flatMap(({ path, after }) => {
      const own = posix.relative(`/${prefix}`, `/${repository.toGit(path)}`);
      return isRegular(after) && wanted(own) ? { path: own, id: after.id } : [];
    });
    const contents = await readEach(repository, files, ({ id }) => id);
    return new Map(
      files.map(({ path }, at) => {
        const bytes = contents[at];
        if (bytes) return [path, bytes];
        throw new FieldworkError("GIT_FAILED", `Git has no content for ${path}.`, {
          hint: "Run `git fsck`, or fetch again.",
        });
      }),
    );
  };
}

async function layoutOf(read: Reader, prefix: string): Promise<Layout | Problem | undefined> {
  const bytes = (await read([CONFIG_FILE], () => true)).get(CONFIG_FILE);
  if (!bytes) return undefined;
  try {
    return new Layout((await import("@fieldwork/store/config")).parseConfig(bytes, prefix));
  } catch (error) {
    if (!(error instanceof FieldworkError)) throw error;
    const { line = 1, column = 1, hint } = error.context;
    return { severity: "error", code: "invalid-config", message: error.message, file: CONFIG_FILE, line, column, hint };
  }
}

async function stateOf(read: Reader, layout: Layout): Promise<State> {
  const [files, { parseFile }] = await Promise.all([
    read(layout.roots, (path) => layout.slotOf(path)),
    import("@fieldwork/store/format/parse"),
  ]);
  const entries = new Map([...files].map(([path, bytes]) => [path, parseFile(layout, path, bytes)]));
  const records = new Overlay(NO_RECORDS, entries);
  return { field: new Field(records), records, layout, head: undefined };
}
