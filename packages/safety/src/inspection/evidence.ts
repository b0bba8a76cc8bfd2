import { FieldworkError } from "@fieldwork/core";
import { journalledRuns, type Repository } from "@fieldwork/git";
import { readLedger } from "@fieldwork/git/ledger/ledger";
import { ownBranches } from "@fieldwork/git/refs/private-refs";
import { Journal } from "@fieldwork/git/writer/journal";
import { runBranch, runOfRecord, TRIPWIRES } from "@fieldwork/ledger/names";
import { recordsOf } from "@fieldwork/ledger/read-records";
import { keysOf, stateOf, statesOfRun } from "@fieldwork/ledger/record-format";
import { keysOfRecord } from "@fieldwork/ledger/run-record";
import type { Evidence, EvidencePart } from "@fieldwork/tripwires/evidence";
import { readTripLedger } from "../trips/ledger.ts";
import type { ReadChange } from "./read-change.ts";

/** The states in the verdicts and in this clone's runs, and the runs that no engine is left to end. */
export async function recordsEvidence(repository: Repository): Promise<Evidence> {
  // Journals on both sides of the read, so that a run that starts or ends meanwhile is not taken for dead.
  const before = journalledRuns(repository);
  const [branches, verdicts] = await Promise.all([
    ownBranches(repository, runBranch("*")),
    readLedger(repository, "fields/verdicts"),
  ]);
  const tips = new Map([...branches].map(([branch, { tip }]) => [branch.slice(runBranch("").length), tip]));
  const stored = await recordsOf(repository, tips);
  const live = new Set([...before, ...journalledRuns(repository)]);
  const records = [...stored.values()].map(({ run, file, content, record }) => ({
    id: run,
    file,
    keys: record instanceof FieldworkError ? keysOfRecord(content) : record,
  }));
  const stuck = records.filter(
    ({ id, keys }) => keys.status === "running" && !live.has(id) && Journal.wasMadeHere(repository, id),
  );
  return {
    states: [
      ...records.flatMap(({ file, keys }) => statesOfRun(file, keys)),
      ...[...verdicts].map(([file, bytes]) =>
        stateOf(file, "verdict", keysOf(String(bytes)).verdict, ["accepted", "rejected", "reverted"]),
      ),
    ].filter(({ value, alphabet }) => !alphabet.includes(value)),
    runs: stuck.map(({ id }) => ({ id, status: "running", fresh: false, dispatches: [], missing: [] })),
  };
}

/** What a change shows: the credentials that it brings, the frozen records that it touches, and its run records' states. */
export async function changeEvidence(
  repository: Repository,
  { change, changes, contents, credentials }: ReadChange,
): Promise<Evidence> {
  const frozen = changes.filter(({ path }) => path.startsWith(`${TRIPWIRES}/`));
  const written = frozen.length > 0 ? (await readTripLedger(repository)).files : undefined;
  const where = change === "working" ? "the working tree" : change === "staged" ? "the next commit" : "these commits";
  const removesRun = changes.some(({ path }) => runOfRecord(path) && !contents.get(path));
  const tampered = frozen.flatMap(({ path: file, before }): EvidencePart<"tampered"> => {
    const [original, now] = [written?.get(file), contents.get(file)?.toString().replaceAll("\r\n", "\n")];
    // A copy may arrive before the ledger that has its original does.
    const isSound = now !== undefined && (original === undefined ? !before || change === "working" : now === original);
    // Reverting a run of version 0.1 takes its record and its copies away together, and the ledger keeps the reports.
    if (now === undefined && removesRun) return [];
    return isSound ? [] : [{ file, fate: now === undefined ? "removed" : "changed", where }];
  });
  const states = [...contents].flatMap(([file, bytes]) =>
    bytes && runOfRecord(file) ? statesOfRun(file, keysOfRecord(bytes)) : [],
  );
  return { credentials, tampered, states };
}
