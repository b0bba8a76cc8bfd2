import { oneLine } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { findRuns } from "@fieldwork/ledger/find-runs";
import { listPatterns } from "@fieldwork/patterns/listing";
import { awaiting, ofRun } from "@fieldwork/policy/proposals/candidates";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import type { RunSummary } from "@fieldwork/review/runs";
import { type Catalogue, catalogue } from "@fieldwork/safety/calibration/catalogue";
import { type Trips, trips } from "@fieldwork/safety/trips/list";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { Workspace } from "@fieldwork/workspace/workspace";

export interface WaitingPolicy {
  file: string;
  change: "new" | "amended" | "removed";
  /** Its first paragraph. */
  statement: string;
  /** The run that proposes it. Without one, it is in this checkout already. */
  run?: string;
}

export interface Health extends Trips, Pick<Awaited<ReturnType<typeof listPatterns>>, "patterns" | "due"> {
  /** What lowered confidence has changed, newest first. */
  decisions: (Decision & { run: string })[];
  catalogue: Catalogue;
  policies: { in_force: number; waiting: WaitingPolicy[] };
}

const DECISIONS_SHOWN = 20;

export async function health(workspace: Workspace, runs: readonly RunSummary[]): Promise<Health> {
  const [tripped, wires, { patterns, due }, book, waiting] = await Promise.all([
    trips(workspace),
    catalogue(workspace),
    listPatterns(workspace, {}),
    readRulebook(workspace),
    waitingPolicies(workspace, runs),
  ]);
  const decisions = runs
    .flatMap(({ id, decisions = [] }) => decisions.map((decision) => ({ ...decision, run: id })))
    .filter(({ mode }) => mode !== "nominal")
    .slice(0, DECISIONS_SHOWN);
  const in_force = book.policies.filter(({ superseded }) => !superseded).length;
  return { ...tripped, decisions, catalogue: wires, patterns, due, policies: { in_force, waiting } };
}

async function waitingPolicies(workspace: Workspace, runs: readonly RunSummary[]): Promise<WaitingPolicy[]> {
  const { repository, store } = workspace;
  const open = new Set(runs.flatMap(({ id, status }) => (status === "open" || status === "partial" ? id : [])));
  const listed = async (changes: TreeChange[], run?: string): Promise<WaitingPolicy[]> => {
    const versions = changes.map((change) => ({ ...change, after: change.after ?? change.before }));
    const entries = await store.entriesOf(store.layout, versions);
    return changes.map(({ path, before, after }) => ({
      file: path,
      change: !after ? "removed" : before ? "amended" : "new",
      statement: oneLine(/^[^#\s].*(?:\n.+)*/m.exec(entries.get(path)?.body.text ?? "")?.[0] ?? "", 300),
      run,
    }));
  };
  const waiting = await listed(await awaiting(workspace));
  for (const found of await findRuns(repository, (id) => open.has(id))) {
    const { run } = found.record;
    const { changes } = await ofRun(workspace, { ...found, id: run, branch: "", tip: found.runTip });
    waiting.push(...(await listed(changes, run)));
  }
  return waiting;
}
