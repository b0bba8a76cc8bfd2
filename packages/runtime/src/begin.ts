import type { Rights } from "@fieldwork/core/boundary";
import { CONFIG_FILE } from "@fieldwork/core/documents";
import { FieldworkError } from "@fieldwork/core/errors";
import { snapshot } from "@fieldwork/git/checkout/commit";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import type { Repository } from "@fieldwork/git/repository";
import type { Rulebook } from "@fieldwork/governance/policy/terms";
import { fetchFirstLedger } from "@fieldwork/ledger/first-fetch";
import { newRunId } from "@fieldwork/ledger/names";
import { isUnpushed } from "@fieldwork/ledger/privacy";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import { requireOutsideRuns } from "@fieldwork/policy/person";
import { readRulebook } from "@fieldwork/policy/rulebook";
import { readDismissals } from "@fieldwork/review/dismissals";
import { type IsRejected, readRejections } from "@fieldwork/review/rejections";
import { type Credentials, newCredentials, unruled } from "@fieldwork/safety/credentials";
import { readStanding } from "@fieldwork/safety/ledger";
import type { State } from "@fieldwork/store/store";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import type { Backend } from "@fieldwork/workspace/models/backend";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { bearsOn } from "./field/drafts.ts";
import { requireUnfiltered } from "./unfiltered.ts";

export interface RunStart {
  start: State;
  verdicts: readonly Verdict[];
  isRejected: IsRejected;
  standing: TripRegistry;
  book: Rulebook;
  /** Uncommitted notes that hold these were left out of the snapshot. */
  withheld: Credentials;
  /** It stands on something that the person has not published. */
  isPrivate: boolean;
  notices: string[];
  record: RunRecord;
}

export interface Reach {
  /** The rights of its dispatches, worked out on the working tree. By default it may read everything. */
  readers?(working: State, book: Rulebook): Rights[] | undefined;
  /** It starts from `HEAD` itself, and like `drift` uses no network. */
  onlyMends?: boolean;
}

/** `HEAD`, with the person's uncommitted notes that bear on the run committed on top of it, away from their branch. Nothing is started yet. */
export async function begin(
  workspace: Workspace,
  backend: Backend,
  { readers, onlyMends }: Reach = {},
): Promise<RunStart> {
  const { store, repository } = workspace;
  // A run of its own would let a dispatch leave its boundary and its policies behind, under any name that it likes.
  requireOutsideRuns(repository, "A dispatch asks for others with the protocol's `dispatch`.");
  const { head, dirty } = store.status;
  const notices = onlyMends ? [] : await fetchFirstLedger(repository);
  const ruling = readRulebook(workspace);
  let edited = onlyMends ? [] : dirty.filter((path) => path === CONFIG_FILE || store.layout.slotOf(path));
  if (readers && edited.length > 0) {
    const [book, committed, working] = await Promise.all([ruling, store.at(head, store.layout), store.working()]);
    const rights = readers(working, book);
    if (rights) edited = edited.filter(bearsOn(rights, store.layout, [committed.field, working.field]));
  }
  const found = newCredentials(
    repository,
    head,
    edited.map((path) => [path, readWorkingFile(repository, path)]),
  );
  const reading = readStanding(repository);
  const withheld = found.length > 0 ? unruled(await reading, found) : [];
  const leaking = new Set(withheld.map(({ path }) => path));
  const notes = edited.filter((path) => !leaking.has(path));
  const [commit, unpushed, verdicts, standing, book] = await Promise.all([
    notes.length > 0
      ? snapshot(repository, head, notes, "Snapshot uncommitted notes for a Fieldwork run\n")
      : undefined,
    isUnpushed(repository, head),
    readVerdicts(repository),
    reading,
    ruling,
    requireBranchNames(repository),
    requireUnfiltered(repository, store.layout, edited),
  ]);
  // They bear only on tensions, and take all of history, which a partial clone would fetch.
  if (!onlyMends) verdicts.push(...(await readDismissals(workspace, commit ?? head)));
  const isRejected = await readRejections(workspace, verdicts, onlyMends ? undefined : head);
  const record: RunRecord = {
    run: newRunId(new Date()),
    status: "running",
    field: "",
    base: head ?? null,
    snapshot: commit,
    model: backend,
    models: {},
    usage: { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 },
    started: new Date().toISOString(),
    dispatches: [],
  };
  const isPrivate = unpushed || commit !== undefined;
  return {
    start: await store.at(commit ?? head, store.layout),
    verdicts,
    isRejected,
    standing,
    book,
    withheld,
    isPrivate,
    notices,
    record,
  };
}

/** Git cannot keep a branch beside a folder of branches with its name, and no journal could then be recovered. */
async function requireBranchNames(repository: Repository): Promise<void> {
  const names = ["fieldwork", "fieldwork/run", "fieldwork/dispatch"].map((name) => `refs/heads/${name}`);
  // A pattern with a wildcard matches whole names only, where a plain one would match everything below it too.
  const [taken] = (await repository.refs(...names.map((name) => name.replace(/.$/, "[$&]")))).keys();
  if (taken === undefined) return;
  const branch = taken.slice("refs/heads/".length);
  throw new FieldworkError(
    "CONFLICT",
    `Git cannot make branches under ${branch}/ while a branch is called ${branch}.`,
    {
      hint: `Rename it: git branch -m ${branch} another-name`,
    },
  );
}
