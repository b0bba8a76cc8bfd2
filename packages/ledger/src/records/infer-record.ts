import { type Repository, readLog, trailerOf } from "@fieldwork/git";
import { dispatchBranch } from "../names.ts";
import type { DispatchRecord, RunRecord } from "../run-record.ts";
import { isSnapshot } from "../snapshots.ts";

/** Infers a run's record from its commits, for a branch that came without the ledger, as from a fork. */
export async function inferRecord(repository: Repository, run: string, tip: string): Promise<RunRecord | undefined> {
  const log = await readLog(repository, [
    "--topo-order",
    "--reverse",
    "--no-merges",
    `--grep=^Run: ${run}$`,
    tip,
    "--",
  ]);
  const own = log.filter((commit) => trailerOf(commit, "Run") === run);
  const [start] = own[0]?.parents ?? [];
  if (!start) return undefined;
  const [first] = await readLog(repository, ["-1", start, "--"]);
  const snapshot = first && isSnapshot(first) ? first : undefined;
  const dispatches = new Map<string, DispatchRecord>();
  for (const commit of own) {
    const id = trailerOf(commit, "Dispatch");
    if (!id) continue;
    const commits = (dispatches.get(id)?.commits ?? 0) + 1;
    dispatches.set(id, { id, invocable: commit.author.name, branch: dispatchBranch(id), status: "completed", commits });
  }
  const paths = own.flatMap(({ changes }) => changes.map(({ path }) => path));
  const timeOf = (at: number): string => new Date((own.at(at)?.author.time ?? 0) * 1000).toISOString();
  return {
    run,
    status: "completed",
    field: paths.map((path) => /^fields\/(?!runs\/)([^/_][^/]*)\//.exec(path)?.[1]).find(Boolean) ?? "unknown",
    base: snapshot ? (snapshot.parents[0] ?? null) : start,
    snapshot: snapshot?.id,
    model: "unknown",
    models: {},
    usage: { texts_embedded: 0, pairs_judged: 0, cost_usd: null },
    started: timeOf(0),
    ended: timeOf(-1),
    dispatches: [...dispatches.values()],
  };
}
