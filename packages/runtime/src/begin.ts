import { CONFIG_FILE, FieldworkError, type Rights } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { snapshot } from "@fieldwork/git/checkout/commit";
import { fetchFirstLedger } from "@fieldwork/ledger/first-fetch";
import { newRunId } from "@fieldwork/ledger/names";
import { isUnpushed } from "@fieldwork/ledger/privacy";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import type { State } from "@fieldwork/store/store";
import type { Backend } from "@fieldwork/workspace/models/backend";
import { useAgent } from "@fieldwork/workspace/models/metered-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type Extended, RUN_EXTENSIONS } from "./extension.ts";
import { isRelevantTo } from "./field/drafts.ts";
import { requireUnfiltered } from "./git-filters.ts";
import { requireOutsideRuns } from "./process/ancestry.ts";

export interface RunStart extends Extended {
  start: State;
  /** The run starts from something that the person has not pushed. */
  isPrivate: boolean;
  notices: string[];
  record: RunRecord;
}

export interface BeginOptions {
  /** The rights of its dispatches, worked out on the working tree. By default it may read everything. */
  readers?(working: State, extended: Extended): Rights[] | undefined;
  /** It starts from `HEAD` itself, and like `drift` uses no network. */
  onlyMends?: boolean;
}

/** Prepares a run's start: `HEAD`, plus a snapshot commit of the uncommitted notes that the run can read. */
export async function begin(
  workspace: Workspace,
  backend: Backend,
  { readers, onlyMends }: BeginOptions = {},
): Promise<RunStart> {
  const { store, repository } = workspace;
  // A dispatch that started its own run would escape its boundary and its policies.
  requireOutsideRuns(repository, "A dispatch asks for others with the protocol's `dispatch`.");
  // This may leave the whole command to another process, so nothing has been written yet.
  await (await useAgent(backend))?.enterRun();
  const { head, dirty } = store.status;
  const notices = onlyMends ? [] : await fetchFirstLedger(repository);
  const making = RUN_EXTENSIONS.load().then((makers) => Promise.all(makers.map((make) => make(workspace))));
  let edited = onlyMends ? [] : dirty.filter((path) => path === CONFIG_FILE || store.layout.slotOf(path));
  if (readers && edited.length > 0) {
    const [extensions, committed, working] = await Promise.all([making, store.at(head, store.layout), store.working()]);
    const rights = readers(working, { extensions });
    if (rights) edited = edited.filter(isRelevantTo(rights, store.layout, [committed.field, working.field]));
  }
  const withheld = new Set(
    edited.length > 0 ? (await making).flatMap((each) => each.withhold?.(edited, head) ?? []) : [],
  );
  const notes = edited.filter((path) => !withheld.has(path));
  const [commit, unpushed, extensions] = await Promise.all([
    notes.length > 0 ? snapshot(repository, head, notes, "Keep uncommitted notes for a Fieldwork run\n") : undefined,
    isUnpushed(repository, head),
    making,
    requireBranchNames(repository),
    requireUnfiltered(repository, store.layout, edited),
  ]);
  if (!onlyMends) for (const each of extensions) await each.readHistory?.(commit ?? head, head);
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
  return { start: await store.at(commit ?? head, store.layout), extensions, isPrivate, notices, record };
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
