import { firstOf, groupBy, inert } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type ChainedCommit, importChain } from "@fieldwork/git/writer/importer";
import { arrivalsIn, type RunAtTip } from "./arrivals.ts";
import { runCommit } from "./join-dispatches.ts";
import { type MergeState, NOT_MERGED } from "./merges/merge-state.ts";
import { DISPATCH_EMAIL } from "./names.ts";
import { readVerdicts } from "./verdicts.ts";

/**
 * Makes commits for a run that has lost its own, from what the current branch took of it. They are the same each time,
 * and on no branch. So a run that was squashed on a git host is reviewed and reverted like any other. Undefined if
 * the branch has none of its work.
 */
export async function rebuildRun<Run extends RunAtTip>(
  repository: Repository,
  found: Run,
): Promise<(Run & { rebuiltFrom: MergeState }) | undefined> {
  const { record } = found;
  const { run } = record;
  const [head, verdicts] = await Promise.all([repository.commitOf("HEAD"), readVerdicts(repository)]);
  const arrival = (await arrivalsIn(repository, head, [found], verdicts)).get(run) ?? NOT_MERGED;
  const steps = new Map(record.edits?.map(({ file, step }) => [file, step]));
  const landings = Object.entries(arrival.files);
  const last = landings.at(-1)?.[1].commit ?? (record.edits?.length === 0 ? head : undefined);
  if (!last) return undefined;

  const groups = groupBy(
    landings.toSorted(([a], [b]) => (steps.get(a) ?? 0) - (steps.get(b) ?? 0)),
    (each) => steps.get(each[0]) ?? each[1].commit,
  );
  const time = Math.floor(Date.parse(record.started) / 1000) || 0;
  const commits = [...groups.values()].map((files): ChainedCommit => {
    const dispatch = record.dispatches.find(({ id }) => id === files[0]?.[1].dispatch) ?? record.dispatches[0];
    return {
      author: { name: dispatch?.invocable ?? run, email: DISPATCH_EMAIL },
      time,
      message: `Change ${inert(firstOf(files.map(([path]) => path)))}\n\nDispatch: ${dispatch?.id}\nRun: ${run}\n`,
      files: files.map(([path, { after }]) => [path, after ?? null]),
    };
  });
  const undone: ChainedCommit["files"] = landings.map(([path, { before }]) => [path, before ?? null]);
  const before = { ...runCommit(run, `Leave out run ${run}`, undone), time };
  const base = await importChain(repository, last, [before], async (id) => id);
  const runTip = await importChain(repository, base, commits, async (id) => id);
  return {
    ...found,
    record: { ...record, base, snapshot: undefined, start: undefined, tip: runTip },
    runTip,
    dispatchTips: new Map(),
    rebuiltFrom: arrival,
  };
}
