import { type Repository, readObjects, type TreeChange, treeChanges } from "@fieldwork/git";
import { type ChainedCommit, FIELDWORK_IDENTITY, importChain } from "@fieldwork/git/writer/importer";
import { isTalk, runOfRecord } from "@fieldwork/ledger/names";
import { privateRecords, type SharingScope, withinWorkspace } from "@fieldwork/ledger/publishing/private-records";
import { bareCopyPath, bareVerdict, VERDICTS } from "@fieldwork/ledger/verdicts";
import { mergedRuns } from "@fieldwork/review/runs";

type Files = ChainedCommit["files"];

export const filesOf = (records: readonly TreeChange[]): Files =>
  records.flatMap(({ path, after }): Files => (after ? [[path, after]] : []));

/** Some of our records, in a commit of their own on top of the remote's ledger: the history of ours would carry the rest along. */
export async function commitOnRemoteLedger(
  repository: Repository,
  theirs: string | undefined,
  files: Files,
): Promise<string | undefined> {
  if (files.length === 0) return theirs;
  const commit = { author: FIELDWORK_IDENTITY, message: "Share a part of the ledger\n", files };
  return importChain(repository, theirs, [commit], async (id) => id);
}

/** What to push so that the remote's ledger gains every record that it may have. */
export async function outgoingLedger(
  repository: Repository,
  tip: string,
  theirs: string | undefined,
  scope: SharingScope,
): Promise<{ tip: string | undefined; records: number; withheld: number; messages: number }> {
  const gained = await treeChanges(repository, theirs, tip);
  const withheld = await privateRecords(repository, gained, scope);
  const verdicts = [...withheld].filter(({ path }) => withinWorkspace(path).startsWith(`${VERDICTS}/`));
  for (const record of await awaitingPublication(repository, gained, scope)) withheld.add(record);
  const shared = [
    ...filesOf(gained.filter((record) => !withheld.has(record))),
    ...(await bareCopies(repository, verdicts, theirs)),
  ];
  return {
    tip: withheld.size === 0 ? tip : await commitOnRemoteLedger(repository, theirs, shared),
    records: shared.length,
    withheld: [...withheld].filter(({ path }) => scope.transcripts || !isTalk(path)).length,
    messages: scope.transcripts ? 0 : gained.filter(({ path }) => path.includes("agents/transcripts/")).length,
  };
}

/** The run records to withhold for now. A record describes its run's work, so it waits until the run is pushed or merged. */
async function awaitingPublication(
  repository: Repository,
  records: readonly TreeChange[],
  { isPublished }: SharingScope,
): Promise<TreeChange[]> {
  const runOf = ({ path }: TreeChange): string => runOfRecord(withinWorkspace(path)) ?? "";
  const waiting = new Set(records.map(runOf).filter((run) => run && !isPublished(run)));
  for (const run of await mergedRuns(repository, waiting)) waiting.delete(run);
  return records.filter((record) => waiting.has(runOf(record)));
}

/** Text-free copies of a private run's verdicts, so that teammates' runs do not propose the rejected findings again. */
async function bareCopies(repository: Repository, verdicts: TreeChange[], theirs: string | undefined): Promise<Files> {
  const contents = await readObjects(
    repository,
    verdicts.flatMap(({ path, after }) => [
      after?.id ?? "",
      `${theirs ?? "-"}:${repository.toGit(bareCopyPath(path))}`,
    ]),
  );
  return verdicts.flatMap(({ path }, at): Files => {
    const [own, present] = contents.slice(2 * at);
    const text = !present && own && bareVerdict(own.toString());
    return text ? [[bareCopyPath(path), text]] : [];
  });
}
