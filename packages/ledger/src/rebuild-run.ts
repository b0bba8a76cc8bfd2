import { inert } from "@fieldwork/core/inert";
import { memo } from "@fieldwork/core/memo";
import { firstOf } from "@fieldwork/core/plural";
import { type ChainedCommit, importChain } from "@fieldwork/git/importer";
import type { Repository } from "@fieldwork/git/repository";
import { type Arrival, type Landing, NOT_ARRIVED } from "./arrival.ts";
import { arrivalsIn } from "./arrivals.ts";
import type { FoundRun } from "./find-runs.ts";
import { runCommit } from "./join-dispatches.ts";
import { DISPATCH_EMAIL } from "./names.ts";
import { readVerdicts } from "./verdicts.ts";

/**
 * Makes commits for a run that has lost its own, from what the current branch took of it. They are the same each time,
 * and on no branch. So a run that was squashed on a git host is reviewed and reverted like any other. Undefined if
 * the branch has none of its work.
 */
export async function rebuild(
  repository: Repository,
  found: FoundRun,
): Promise<(FoundRun & { rebuiltFrom: Arrival }) | undefined> {
  const { record } = found;
  const { run } = record;
  const [head, verdicts] = await Promise.all([repository.commitOf("HEAD"), readVerdicts(repository)]);
  const arrival = (await arrivalsIn(repository, head, [found], verdicts)).get(run) ?? NOT_ARRIVED;
  const steps = new Map(record.edits?.map(({ file, step }) => [file, step]));
  const landings = Object.entries(arrival.files);
  const last = landings.at(-1)?.[1].commit ?? (record.edits?.length === 0 ? head : undefined);
  if (!last) return undefined;

  const groups = new Map<number | string, [string, Landing][]>();
  for (const each of landings.toSorted(([a], [b]) => (steps.get(a) ?? 0) - (steps.get(b) ?? 0)))
    memo(groups, steps.get(each[0]) ?? each[1].commit, () => []).push(each);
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
