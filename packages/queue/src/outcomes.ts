import { dispatchBranch, newDispatchId } from "@fieldwork/ledger/names";
import { addCost, type DispatchRecord, endingOf, type RunRecord } from "@fieldwork/ledger/run-record";
import type { QueuedRun } from "./order.ts";

/** How one part ended. One that never ran has no record. */
export interface PartOutcome {
  record?: RunRecord;
  dispatches: DispatchRecord[];
  worker?: string;
  notices: string[];
}

const COUNTS = [
  "texts_embedded",
  "pairs_judged",
  "texts_computed",
  "pairs_computed",
  "completions",
  "completions_cached",
  "completions_failed",
  "input_tokens",
  "output_tokens",
] as const;

/** A part that did not run is on the record as the dispatches that it would have been. */
export function notRunOutcome({ order, record }: QueuedRun, part: number, reason: string): PartOutcome {
  const stem = order.parts.length > 1 ? `${record.run}-p${part}` : record.run;
  const dispatches: DispatchRecord[] = [];
  for (const invocable of order.parts[part - 1]?.names ?? []) {
    const taken = dispatches.map((each) => each.id);
    const id = newDispatchId(stem, invocable, taken);
    dispatches.push({ id, invocable, branch: dispatchBranch(id), status: "failed", commits: 0, reason });
  }
  return { dispatches, notices: [] };
}

function totalUsage(all: RunRecord["usage"][]): RunRecord["usage"] {
  const total: RunRecord["usage"] = { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 };
  for (const usage of all) {
    for (const count of COUNTS) if (usage[count] !== undefined) total[count] = (total[count] ?? 0) + usage[count];
    total.cost_usd = addCost(total.cost_usd, usage.cost_usd);
  }
  return total;
}

const distinct = <T>(items: T[]): T[] => [...new Set(items)];
const ifAny = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** The record of the whole run. */
export function unitedRecord(queued: RunRecord, outcomes: readonly PartOutcome[]): RunRecord {
  const records = outcomes.flatMap(({ record }) => record ?? []);
  const isSplit = outcomes.length > 1;
  const dispatches = outcomes.flatMap(({ dispatches, worker }, at) =>
    dispatches.map((dispatch) => ({ ...dispatch, part: isSplit ? at + 1 : undefined, worker })),
  );
  // One worker may have had to do without its weights.
  const answered = records.filter(({ models }) => Object.keys(models).length > 0);
  const backends = distinct(answered.flatMap(({ model }) => (model === "local+lexical" ? model.split("+") : model)));
  const abilities = distinct(records.flatMap(({ models }) => Object.keys(models)));
  return {
    ...queued,
    status: endingOf(dispatches),
    model: backends.sort().join("+") || queued.model,
    models: Object.fromEntries(
      abilities.map((ability) => [
        ability,
        distinct(records.flatMap(({ models }) => models[ability] ?? [])).join(", "),
      ]),
    ),
    runtime: distinct(records.flatMap(({ runtime }) => runtime ?? [])).join(", ") || undefined,
    usage: totalUsage(records.map(({ usage }) => usage)),
    // The last part's end, and not the present time, so that workers who close a run at once write the same record.
    ended:
      records
        .flatMap(({ ended }) => ended ?? [])
        .sort()
        .at(-1) ?? new Date().toISOString(),
    dispatches,
    policies: ifAny(records.flatMap(({ policies = [] }) => policies)),
    trips: ifAny(distinct(records.flatMap(({ trips = [] }) => trips))),
    decisions: ifAny([queued, ...records].flatMap(({ decisions = [] }) => decisions)),
    queue: { parts: outcomes.length, notices: ifAny(distinct(outcomes.flatMap(({ notices }) => notices))) },
  };
}
