import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core";
import { journalledRuns, type Remote, type Repository, treeChanges } from "@fieldwork/git";
import { LEDGER, ledgerTips } from "@fieldwork/git/ledger/ledger";
import { ownBranches } from "@fieldwork/git/refs/private-refs";
import { refsUnder } from "@fieldwork/git/refs/refs";
import { dropRunningRecord, fileRecord } from "@fieldwork/ledger/file-record";
import { type FoundRun, findRuns } from "@fieldwork/ledger/find-runs";
import { fetchLedger } from "@fieldwork/ledger/first-fetch";
import { RUNNING, RUNS, runBranch, runOfRecord, TRIPWIRES } from "@fieldwork/ledger/names";
import { privateRecords } from "@fieldwork/ledger/publishing/private-records";
import { commitOnRemoteLedger, filesOf } from "./outgoing-ledger.ts";

/** How often a push that lost a race is tried. */
export const ROUNDS = 10;

/** Puts in the ledger the records that it could not take when their runs ended, and drops those of runs thrown away. */
export async function fileWaitingRecords(repository: Repository): Promise<void> {
  const waiting = await refsUnder(repository, RUNNING);
  const live = journalledRuns(repository);
  const left = new Set([...waiting.keys()].filter((run) => !live.has(run)));
  if (left.size === 0) return;
  const branches = await ownBranches(repository, runBranch("*"));
  for (const { record, place, runTip } of await findRuns(repository, (run) => left.has(run))) {
    if (record.status === "running" || (place === "running" && record.queue)) continue;
    if (place === "running") await fileRecord(repository, record, runTip);
    await dropRunningRecord(repository, record.run);
  }
  for (const run of left) if (!branches.has(runBranch(run))) await dropRunningRecord(repository, run);
}

/** Gives the remote's ledger what a reviewer of one run needs, and nothing else: its record, and those of its trips. */
export async function publishRecord(
  repository: Repository,
  remote: Remote,
  { record, place, runTip }: FoundRun,
): Promise<void> {
  const { run, trips = [] } = record;
  if (place === "running") await fileRecord(repository, record, runTip);
  const { tip } = await ledgerTips(repository);
  if (!tip) return;
  const isNeeded = (path: string): boolean =>
    runOfRecord(path) === run || (path.startsWith(TRIPWIRES) && trips.some((trip) => path.includes(`/${trip}`)));
  const synced = (await refsUnder(repository, remote.synced)).get(LEDGER) ?? "";
  for (let round = 1; ; round++) {
    const theirs = await fetchLedger(remote);
    const gained = await treeChanges(repository, theirs, tip, [RUNS, TRIPWIRES]);
    const needed = gained.filter(({ path, before }) => !before && isNeeded(path));
    const withheld = await privateRecords(repository, needed, { isPublished: (id) => id === run, known: new Map() });
    const shared = await commitOnRemoteLedger(
      repository,
      theirs,
      filesOf(needed.filter((each) => !withheld.has(each))),
    );
    if (!shared || shared === theirs) return;
    const [rejection] = await remote.push(new Map([[LEDGER, shared]]));
    // Nothing has checked the remote's ledger, and `sync` must still notice if its history was replaced.
    await remote.remember(new Map([[LEDGER, synced]]));
    if (!rejection) return;
    if (!rejection.raced || round === ROUNDS)
      throw new FieldworkError("GIT_FAILED", `${remote.name} did not take ${LEDGER}: ${rejection.reason}`, {
        hint: "Nothing here was lost. Mend the cause, then repeat this command.",
      });
    await sleep(Math.random() * 100 * round);
  }
}
