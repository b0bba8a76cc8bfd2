import { journalledRuns, type Repository } from "@fieldwork/git";
import { hookStatus } from "@fieldwork/workspace/hooks/status";

/** What the wires have their eyes on right now. With nothing here, an absence of trips shows nothing. */
export interface Watched {
  runs: string[];
  hooks: string[];
  nothing: boolean;
}

export async function watched(repository: Repository): Promise<Watched> {
  const runs = [...journalledRuns(repository)];
  const hooks = (await hookStatus(repository)).flatMap(({ hook, state }) => (state === "installed" ? hook : []));
  return { runs, hooks, nothing: runs.length + hooks.length === 0 };
}
