import { createHash } from "node:crypto";
import { FieldworkError, jsonIn } from "@fieldwork/core";
import { type LoggedCommit, type Repository, readEach, readLog } from "@fieldwork/git";
import { proposalPath, RUN_ID, RUNS } from "@fieldwork/ledger/names";
import { storedRecords } from "@fieldwork/ledger/read-records";
import { keysOfRecord, type ProposedPolicy, runRecord, startOf } from "@fieldwork/ledger/run-record";
import type { Versions } from "@fieldwork/runtime/field/branches";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import * as z from "zod/mini";
import { contentOf, isDispatchCommit } from "./approvals.ts";

/**
 * Records a write's policy changes in the run's record, and returns a file with the same list to commit with them. A
 * clone with neither the history nor the ledger needs that file to see that an agent wrote the policy.
 */
export function noteProposed({ record, start, writer }: LiveRun, versions: Versions): Versions {
  const blobId = (text: string): string =>
    createHash(startOf(record).length === 64 ? "sha256" : "sha1")
      .update(`blob ${Buffer.byteLength(text)}\0${text}`)
      .digest("hex");
  const policies = [...versions]
    .filter(([file]) => start.layout.slotOf(file)?.area === "policy")
    .map(([file, { content }]) => ({
      file,
      content: typeof content === "string" ? blobId(content) : contentOf(content ?? undefined),
      is_new: !start.records.get(file),
    }));
  if (policies.length === 0) return new Map();
  record.policies = [...(record.policies ?? []).filter(({ file }) => !versions.has(file)), ...policies];
  writer.note(record);
  return new Map([[proposalPath(record.run), { content: `${JSON.stringify({ policies }, null, 2)}\n`, entry: null }]]);
}

const SQUASHED = new RegExp(String.raw`^\s*Dispatch: (${RUN_ID.source})`, "gm");
const MERGED = new RegExp(`(?:^Run: |fieldwork/(?:run|dispatch)/)(${RUN_ID.source})`, "gm");
/** The file of a proposal, or the whole record of a run as version 0.1 committed it. */
const LISTS_POLICIES = new RegExp(String.raw`^${RUNS}/(?:_policies/)?[\d-]+/(${RUN_ID.source})(?:\.md|-\w+\.json)$`);
/** This many ids fit on a command line on every system. */
const BATCH = 500;
const listing = z.pick(runRecord, { policies: true });

/** What the runs that a commit brings have proposed, by run. */
export type ProposalsByRun = Map<string, ProposedPolicy[]>;

function proposedIn(path: string, content: Buffer | undefined): ProposedPolicy[] {
  if (!content?.includes("policies")) return [];
  const keys = path.endsWith(".json") ? jsonIn(content.toString()) : keysOfRecord(content);
  return z.safeParse(listing, keys).data?.policies ?? [];
}

const namedIn = ({ message, parents }: LoggedCommit): string[] =>
  [...message.matchAll(parents.length > 1 ? MERGED : SQUASHED)].map(([, run = ""]) => run);

/** The proposals that each commit brings. A merge brings what its first parent lacks. */
export async function readProposals(
  repository: Repository,
  log: readonly LoggedCommit[],
): Promise<Map<string, ProposalsByRun>> {
  const byPeople = log.filter((commit) => commit.changes.length > 0 && !isDispatchCommit(commit));
  const ids = byPeople.map(({ id }) => id);
  const brought = new Map(ids.map((id): [string, ProposalsByRun] => [id, new Map()]));
  for (let at = 0; at < ids.length; at += BATCH) {
    const selection = ["--no-walk", "-m", "--first-parent", ...ids.slice(at, at + BATCH)];
    const commits = await readLog(repository, [...selection, "--", ...repository.pathspecs([RUNS])]);
    const records = commits.flatMap(({ id, changes }) =>
      changes.flatMap(({ path, after }) => {
        const run = LISTS_POLICIES.exec(path)?.[1];
        return run && after ? { commit: id, run, path, blob: after.id } : [];
      }),
    );
    const texts = await readEach(repository, records, ({ blob }) => blob);
    for (const [index, { commit, run, path }] of records.entries())
      brought.get(commit)?.set(run, [...(brought.get(commit)?.get(run) ?? []), ...proposedIn(path, texts[index])]);
  }
  // For a run that a commit names but has no list for, the run's record says what it proposed.
  const named = new Set(byPeople.flatMap((commit) => unknownRunsOf(commit, brought.get(commit.id))));
  for (const { run, record } of named.size > 0 ? await storedRecords(repository, (id) => named.has(id)) : []) {
    if (record instanceof FieldworkError || record.status === "running") continue;
    for (const commit of byPeople)
      if (unknownRunsOf(commit, brought.get(commit.id)).includes(run))
        brought.get(commit.id)?.set(run, record.policies ?? []);
  }
  return brought;
}

/** The runs that a commit names and whose proposals are unknown. */
export const unknownRunsOf = (commit: LoggedCommit, brought: ProposalsByRun | undefined): string[] =>
  namedIn(commit).filter((run) => !brought?.has(run));

export const proposalsOf = (brought: ProposalsByRun | undefined): ProposedPolicy[] =>
  [...(brought?.values() ?? [])].flat();

/**
 * Whether an agent made a commit's change of a file. A squash or merge may also hold the person's own policies, so the
 * runs' proposals decide. If those are unknown, naming a run makes the change the agent's.
 */
export function isAgentsWork(commit: LoggedCommit, path: string, brought: ProposalsByRun | undefined): boolean {
  // A shallow clone's first commit seems to add every file, so it is nobody's.
  if (commit.parents.length === 0) return false;
  if (isDispatchCommit(commit) || proposalsOf(brought).some(({ file }) => file === path)) return true;
  return unknownRunsOf(commit, brought).length > 0;
}
