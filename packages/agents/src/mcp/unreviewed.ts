import { type Entry, isEngineRecord } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import { Journal } from "@fieldwork/git/writer/journal";
import { arrivalsIn } from "@fieldwork/ledger/arrivals";
import { findRuns } from "@fieldwork/ledger/find-runs";
import { startOf } from "@fieldwork/ledger/run-record";
import { netChanges } from "@fieldwork/ledger/snapshots";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { State } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** The files that an agent has added, by path, each with the run that waits for review. */
export type Unreviewed = Map<string, { entry: Entry; run: string }>;

/** Proposed policies and patterns are not served, since they apply to nobody until accepted. */
export const isServed = (path: string): boolean => path.startsWith("fields/") && !isEngineRecord(path);

/** What this agent's other connections in this clone have added, and nobody has judged. A branch from elsewhere is never served. */
export async function readUnreviewed(
  { repository, store }: Workspace,
  { records, layout }: State,
  verdicts: readonly Verdict[],
  invocable: string,
  except: string | undefined,
): Promise<Unreviewed> {
  const runs = await findRuns(repository, (id) => id !== except && Journal.wasMadeHere(repository, id));
  const unjudged = runs.filter(
    ({ record }) =>
      record.dispatches.some((each) => each.invocable === invocable) && !verdicts.some(({ run }) => run === record.run),
  );
  const arrivals = await arrivalsIn(repository, store.status.head, unjudged, verdicts);
  const found: Unreviewed = new Map();
  for (const { record, dispatchTips } of runs) {
    const own = record.dispatches.find((dispatch) => dispatch.invocable === invocable);
    const tip = own && dispatchTips.get(own.id);
    const judged = verdicts.filter(({ run }) => run === record.run);
    const { isWhole, wasReverted } = arrivals.get(record.run) ?? {};
    // Skips a run that was merged by git or a host, or reviewed after it ended. Any other may have writes newer than its
    // verdict.
    if (!tip || isWhole || wasReverted || judged.some(({ at }) => record.ended && at > record.ended)) continue;
    const seen = [record.start ?? startOf(record), ...judged.map(({ reviewed }) => reviewed)].map((id) => `^${id}`);
    const log = await readLog(repository, [
      "--first-parent",
      "--no-merges",
      "--reverse",
      "--ignore-missing",
      tip,
      ...seen,
      "--",
    ]);
    const added = netChanges(log).filter(({ path, before }) => !before && isServed(path) && !records.get(path));
    for (const [path, entry] of await store.entriesOf(layout, added))
      if (entry) found.set(path, { entry, run: record.run });
  }
  return found;
}
