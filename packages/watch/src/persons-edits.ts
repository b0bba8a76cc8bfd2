import { firstOf, oneLine, type Rights, Transition } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { type Identity, SNAPSHOT_TRAILER } from "@fieldwork/git/checkout/commit";
import { snapshotBranch } from "@fieldwork/ledger/names";
import { entriesOf, type Version, type Versions } from "@fieldwork/runtime/field/branches";
import { isRelevantTo } from "@fieldwork/runtime/field/drafts";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import type { Entries } from "@fieldwork/store/store";

/** What the dispatches of a run can read, where that is not everything. */
export interface Reach {
  readers: Rights[];
  /** The person's edits that no reader can see so far. A later edit may make them readable. */
  passedOver: Map<string, Version>;
}

/** The person's edits, and the `versions` among them that may enter a run. */
export async function readEdits(
  live: LiveRun,
  changes: readonly TreeChange[],
  reach: Reach | undefined,
): Promise<{ entries: Entries; versions: Versions }> {
  const { store, start, shared, repository } = live;
  const wires = wiresIn(live);
  const [entries, credentials] = await Promise.all([store.entriesOf(start.layout, changes), wires.leaksIn(changes)]);
  wires.reportWithheld(credentials);
  wires.monitor.personEdited();
  // A file that cannot be read is most often half written. Its last good version stands until it can.
  const readable = changes.filter(
    ({ path }) =>
      entries.get(path)?.record.chunk?.origin !== "broken" && !credentials.some((each) => each.path === path),
  );
  // `git merge --squash` puts the run's own files on disk before any commit says so.
  const isRunsOwn = ({ path, after }: TreeChange): boolean => {
    const written = shared.versionOf(path)?.content;
    return typeof written === "string" && after !== undefined && written === String(repository.git.blobSync(after.id));
  };
  const versions: Versions = new Map(
    readable
      .filter((change) => !isRunsOwn(change))
      .map(({ path, after }) => [path, { content: after ?? null, entry: entries.get(path) ?? null }]),
  );
  return { entries, versions: reach ? withinReach(live, reach, versions) : versions };
}

function withinReach({ shared, start }: LiveRun, { readers, passedOver }: Reach, versions: Versions): Versions {
  for (const [path, version] of versions) passedOver.set(path, version);
  const { before, after } = new Transition(shared.field, entriesOf(passedOver));
  const bears = isRelevantTo(readers, start.layout, [before, after]);
  const taken = new Map([...passedOver].filter(([path]) => bears(path)));
  for (const path of taken.keys()) passedOver.delete(path);
  return taken;
}

/** Enters edits into a run's field, under the person's own name. */
export function imposeEdits({ shared, record, barrier, writer }: LiveRun, author: Identity, versions: Versions): void {
  if (versions.size === 0) return;
  writer.keepPrivate();
  const trailers = `${SNAPSHOT_TRAILER}: uncommitted\nRun: ${record.run}\n`;
  const subject = oneLine(`Keep your changes to ${firstOf([...versions.keys()])}`, 160);
  shared.impose({ branch: snapshotBranch(record.run), author, trailers }, subject, versions, "input");
  barrier.wrote();
}
