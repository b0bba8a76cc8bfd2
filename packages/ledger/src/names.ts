import { randomName } from "@fieldwork/git";
import { slug } from "@fieldwork/store/file-names";

/** A run's id gives its branch and its record's path, and each of its dispatches' ids starts with it. */
export const RUN_ID = /\d{8}-[0-9a-z]{6}/;

export const newRunId = (now: Date): string => `${now.toISOString().slice(0, 10).replaceAll("-", "")}-${randomName(6)}`;

export function newDispatchId(run: string, invocable: string, taken: readonly string[]): string {
  const stem = `${run}-${slug(invocable.replace(/[^\x20-\x7e]/g, ""), 24)}`;
  let id = stem;
  for (let copy = 2; taken.includes(id); copy++) id = `${stem}-${copy}`;
  return id;
}

export const runBranch = (run: string): string => `fieldwork/run/${run}`;
export const dispatchBranch = (dispatch: string): string => `fieldwork/dispatch/${dispatch}`;

export const RUN_FOLDERS = ["fieldwork/run", "fieldwork/dispatch"];

const monthOf = (id: string): string => `${id.slice(0, 4)}-${id.slice(4, 6)}`;

/** Until a run ends, its record changes, and so lies on a ref of this clone instead of in the ledger. */
export const RUNNING = "refs/fieldwork/running";
export const runningRef = (run: string): string => `${RUNNING}/${run}`;

export const RUNS = "fields/runs";
const RECORD_PATH = new RegExp(String.raw`^${RUNS}/[\d-]+/(${RUN_ID.source})(?:-[0-9a-f]+)?\.md$`);

export const runRecordPath = (run: string): string => `${RUNS}/${monthOf(run)}/${run}.md`;
export const filedRecordPath = (run: string, hash: string): string => `${RUNS}/${monthOf(run)}/${run}-${hash}.md`;
export const runOfRecord = (path: string): string | undefined => RECORD_PATH.exec(path)?.[1];
export const dispatchRecordPath = (dispatch: string): string =>
  `${RUNS}/_dispatches/${monthOf(dispatch)}/${dispatch}.md`;
export const proposalPath = (run: string): string => `${RUNS}/_policies/${monthOf(run)}/${run}-${randomName(8)}.json`;
export const verdictPath = (run: string): string => `fields/verdicts/${monthOf(run)}/${run}-${randomName(8)}.md`;

/** Whether a file of the ledger, of whichever workspace, holds what agents said to each other. */
export const isTalk = (path: string): boolean => /(?:^|\/)agents\/(?:transcripts|memories)\//.test(path);

/** Marks a commit as an agent's, whatever name it bears. */
export const DISPATCH_EMAIL = "dispatch@fieldwork.invalid";

/** The invocable of an MCP connection is named with this and its agent. */
export const CONNECTED = "mcp-";

export const TRIPWIRES = "fields/tripwires";
export const reportPath = (trip: string): string => `${TRIPWIRES}/${trip}.md`;

/** Whether a branch is one of the engine's own for a run. No dispatch's work builds on these. */
export const isEngineBranch = (branch: string): boolean =>
  branch.startsWith(runBranch("")) || branch.startsWith(RUNNING);

/** The writer's branch for a person's edits under `watch`. It gets no ref: the run's branch holds its commits. */
export const snapshotBranch = (run: string): string => `fieldwork/snapshot/${run}`;

/** Under `watch`, each finding's commit has a number in the first trailer, and the commit that takes it back has it in the second. */
export const [PROPOSAL, WITHDRAWS] = ["Proposal", "Withdraws"];
