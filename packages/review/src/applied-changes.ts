import { type LoggedCommit, type Repository, readLog, type TreeChange, treeChanges } from "@fieldwork/git";
import type { Target } from "@fieldwork/ledger/find-runs";
import { type MergeState, traceCommit } from "@fieldwork/ledger/merges/merge-state";
import { startOf } from "@fieldwork/ledger/run-record";
import { netChanges } from "@fieldwork/ledger/snapshots";
import { rebaseChanges } from "./changes/rebase.ts";
import type { Finding } from "./findings/finding.ts";
import { notesSubject } from "./plan/snapshot-notes.ts";

/** What some of a run's work did to the current branch. */
export interface AppliedChanges {
  changes: TreeChange[];
  /** The commits just before and after it. Its paths and references are resolved in these. */
  from: string;
  to: string;
  /** Files to which no known commit applied the run's edit. Where their lines differ from the run's, the person's lines win. */
  doubtful: string[];
}

const since = (head: string, { record }: Target): string[] => [head, ...(record.base ? [`^${record.base}`] : [])];

/** What each `accept` of a run that still stands in this branch changed, the latest first. */
export async function acceptedChanges(repository: Repository, head: string, target: Target): Promise<AppliedChanges[]> {
  const { run } = target.record;
  const naming = ["--topo-order", "--no-patch", "--fixed-strings", `--grep=${run}`, "--"];
  const log = await readLog(repository, naming, since(head, target));
  const undone = new Set<string>();
  const landed: AppliedChanges[] = [];
  for (const commit of log) {
    const { id, parents, message } = commit;
    if (undone.has(id)) continue;
    if (message.startsWith(`Revert run ${run}:`) && parents.length > 1) break;
    for (const reverted of traceCommit(commit).reverts) undone.add(reverted);
    const [first] = parents;
    if (!first || parents.length < 2 || !new RegExp(`^Accept (?:run|dispatch) ${run}[-:]`).test(message)) continue;
    // A teammate's notes come in by the same merge, and stay like the person's own.
    const notes = log.find((each) => each.parents[0] === first && each.message.startsWith(notesSubject(run)));
    const from = notes && (await repository.isAncestor(notes.id, id)) ? notes.id : first;
    landed.push({ changes: await treeChanges(repository, from, id), from, to: id, doubtful: [] });
  }
  return landed;
}

/**
 * What findings changed that came in without `accept`, as by a squash, whose commit may hold other work too. Where the
 * person had changed a file first, the findings are rebased onto that version.
 */
export async function mergedChanges(
  repository: Repository,
  head: string,
  target: Target,
  findings: readonly Finding[],
  { files }: MergeState,
): Promise<AppliedChanges> {
  const net = netChanges(findings.map(({ commit }) => commit));
  const edits = target.rebuiltFrom ? [] : net.filter(({ before, after }) => before && after);
  const mainLine = ["--first-parent", "--diff-merges=first-parent", "--reverse", "--"];
  const log = edits.length > 0 ? await readLog(repository, mainLine, since(head, target)) : [];
  const history = new Map<string, (TreeChange & Pick<LoggedCommit, "id">)[]>(edits.map(({ path }) => [path, []]));
  for (const { id, changes } of log) for (const change of changes) history.get(change.path)?.push({ ...change, id });

  const changes: TreeChange[] = [];
  for (const change of net) {
    const { path } = change;
    const [landing, steps = []] = [files[path]?.commit, history.get(path)];
    let mine: TreeChange["before"];
    if (landing && steps.length > 1 && steps[0]?.before?.id === change.before?.id)
      for (const { id, before } of steps) {
        if (!(await repository.isAncestor(landing, id))) continue;
        mine = before;
        break;
      }
    const met =
      mine && (await rebaseChanges(repository, new Map([[path, mine]]), [change], new Map([[path, "theirs"]])));
    changes.push(met ? { path, before: mine, after: met.changes[0]?.after } : change);
  }
  const doubtful = edits.flatMap(({ path }) => (Object.hasOwn(files, path) ? [] : path));
  return { changes, from: startOf(target.record), to: target.runTip, doubtful };
}
