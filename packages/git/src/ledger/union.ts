import { FieldworkError, foldersAbove } from "@fieldwork/core";
import { readLog } from "../log.ts";
import { type Blob, isRegular, treeChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { FIELDWORK_IDENTITY, importChain } from "../writer/importer.ts";
import { LEDGER, swapLedger } from "./ledger.ts";

export interface LedgerUnion {
  mine?: string;
  theirs?: string;
  /** The records that only their ledger has. */
  incoming: [string, Blob][];
  /** What our branch must do to contain theirs. */
  step: "nothing" | "fast-forward" | "merge";
}

type Records = Map<string, Blob>;

async function recordsAt(repository: Repository, commit: string | undefined): Promise<Records> {
  const files = commit ? await treeChanges(repository, undefined, commit) : [];
  return new Map(files.flatMap(({ path, after }) => (after ? [[path, after]] : [])));
}

/** Works out how two ledgers unite, which need no common root. Refuses if either has changed or removed a record. */
export async function planUnion(
  repository: Repository,
  mine: string | undefined,
  theirs: string | undefined,
  remote: string,
): Promise<LedgerUnion> {
  if (mine === theirs) return { mine, theirs, incoming: [], step: "nothing" };
  const base = mine && theirs && (await repository.mergeBase(mine, theirs));
  const [shared, own, other] = await Promise.all([
    recordsAt(repository, base),
    recordsAt(repository, mine),
    recordsAt(repository, theirs),
  ]);
  await requireAppendOnly(repository, shared, other, theirs, base, `The ledger on ${remote}`);
  await requireAppendOnly(repository, shared, own, mine, base, "This clone's ledger");
  const folders = (records: Records): Set<string> => new Set([...records.keys()].flatMap(foldersAbove));
  const [ownFolders, otherFolders] = [folders(own), folders(other)];
  const clash =
    [...other].find(([path, { id }]) => (own.get(path)?.id ?? id) !== id || ownFolders.has(path))?.[0] ??
    [...own.keys()].find((path) => otherFolders.has(path));
  if (clash)
    throw new FieldworkError("VALIDATION_ERROR", `The ledger on ${remote} has another version of ${clash}.`, {
      file: clash,
      hint: `Nothing was exchanged. Compare the two with \`git diff ${LEDGER} ${theirs}\`.`,
    });
  return {
    mine,
    theirs,
    incoming: [...other].filter(([path]) => !own.has(path)),
    step: !theirs || base === theirs ? "nothing" : !mine || base === mine ? "fast-forward" : "merge",
  };
}

/** Compares each record with its first version, so that reverting a bad commit mends the ledger. */
async function requireAppendOnly(
  repository: Repository,
  shared: Records,
  now: Records,
  tip: string | undefined,
  base: string | undefined,
  whose: string,
): Promise<void> {
  if (!tip || tip === base) return;
  const first = new Map(shared);
  const log = await readLog(repository, ["--topo-order", "--reverse", tip, ...(base ? [`^${base}`] : []), "--"]);
  for (const { path, after } of log.flatMap(({ changes }) => changes))
    if (isRegular(after) && !first.has(path)) first.set(path, after);
  const [file] =
    [...first, ...now].find(([path, { id }]) => now.get(path)?.id !== id || !isRegular(now.get(path))) ?? [];
  if (file === undefined) return;
  const culprit = log.findLast(({ changes }) => changes.some(({ path }) => path === file))?.id ?? tip;
  const fault = !now.has(file) ? "removes the record" : first.has(file) ? "changes the record" : "holds the link";
  throw new FieldworkError("VALIDATION_ERROR", `${whose} ${fault} ${file}, but a ledger only gains records.`, {
    file,
    hint: `Nothing was exchanged. Revert commit ${culprit.slice(0, 12)} on that ${LEDGER}, then sync again.`,
  });
}

/** Moves our ledger so that it contains theirs. Undefined means that a record was added meanwhile: plan again. */
export async function applyUnion(
  repository: Repository,
  ref: string,
  { mine, theirs, incoming, step }: LedgerUnion,
): Promise<string | undefined> {
  const publish = async (tip: string): Promise<string | undefined> =>
    (await swapLedger(repository, { ref, own: mine }, tip)) ? tip : undefined;
  if (step === "nothing" || !theirs) return mine;
  if (step === "fast-forward") return publish(theirs);
  const merge = { author: FIELDWORK_IDENTITY, message: "Unite two ledgers\n", files: incoming, merge: theirs };
  return importChain(repository, mine, [merge], publish);
}
