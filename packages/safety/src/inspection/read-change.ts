import { CONFIG_FILE, isEngineRecord } from "@fieldwork/core";
import { readLog, stagedChanges, type TreeChange, treeChanges } from "@fieldwork/git";
import { checkoutStatus, readWorkingFile } from "@fieldwork/git/checkout/files";
import { Layout } from "@fieldwork/store/layout";
import type { CommitRange, ListedChanges, Site } from "@fieldwork/workspace/guards";
import { type Credentials, contentsOf, newCredentials } from "./credentials.ts";
import { hasUserWires } from "./user-wires.ts";

/** What the wires are shown of a change: the next commit, some commits, or the edits in the working tree. */
export interface ReadChange {
  change: CommitRange | "working";
  base: string | undefined;
  changes: TreeChange[];
  contents: Map<string, Buffer | undefined>;
  credentials: Credentials;
}

/** Only the workspace's files count, unless `all`: a person's other commits are not ours to hold. */
export async function readChange(
  { repository, store }: Site,
  change: ReadChange["change"],
  all = false,
  listed?: ListedChanges,
): Promise<ReadChange> {
  const layout = store?.layout ?? new Layout({});
  const roots = all ? [] : layout.roots;
  const isOurs = ({ path }: TreeChange): boolean =>
    all || path === CONFIG_FILE || /^(?:fields|patterns|policies)\//.test(path) || layout.slotOf(path) !== undefined;
  if (change === "working") {
    const { head, dirty } = store?.status ?? (await checkoutStatus(repository, roots));
    const changes = dirty
      .map((path) => ({ path, before: head ? { mode: "100644", id: `${head}:${repository.toGit(path)}` } : undefined }))
      .filter(isOurs);
    const contents = new Map(changes.map(({ path }) => [path, readWorkingFile(repository, path)]));
    return { change, base: head, changes, contents, credentials: newCredentials(repository, head, contents) };
  }
  const base = change !== "staged" ? change.from : store ? store.status.head : await repository.commitOf("HEAD");
  const list = (): Promise<TreeChange[]> =>
    change === "staged" ? stagedChanges(repository, base, roots) : treeChanges(repository, base, change.to, roots);
  const changes = (listed?.changes ?? (await list())).filter(isOurs);
  const contents = new Map(await contentsOf(repository, changes));
  const credentials = newCredentials(repository, base, contents);
  if (change === "staged") return { change, base, changes, contents, credentials };
  // What one commit adds and the next removes is published all the same.
  const log = await readLog(repository, [
    "--full-history",
    change.to,
    ...(base ? [`^${base}`] : []),
    "--",
    ...repository.pathspecs(roots),
  ]);
  const final = new Set(changes.map(({ after }) => after?.id));
  const earlier = log.flatMap((commit) => commit.changes).filter((each) => isOurs(each) && !final.has(each.after?.id));
  credentials.push(...newCredentials(repository, base, await contentsOf(repository, earlier)));
  return { change, base, changes, contents, credentials };
}

/** An ordinary change gives the wires nothing to look at. */
export function isOrdinary({ repository }: Site, { credentials, changes }: ReadChange): boolean {
  const isPlain = credentials.length === 0 && !changes.some(({ path }) => isEngineRecord(path));
  return isPlain && (changes.length === 0 || !hasUserWires(repository));
}
