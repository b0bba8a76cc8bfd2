import { type Entry, EXCERPT } from "@fieldwork/core";
import { DiskCache, treeChanges } from "@fieldwork/git";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";

/** The records with which one dispatch, whose last commit is `tip`, marks tensions. */
export interface ProposedTensions {
  run: string;
  tip: string;
  /** False for a run that came from a remote, whose own words are not passed on to an agent. */
  isLocal: boolean;
  entries: Entry[];
}

const cached = z.object({ stamp: z.string(), proposed: z.custom<ProposedTensions[]>(Array.isArray) });

const marksTension = ({ record }: Entry): boolean =>
  record.placements.some(({ kind }) => kind === "tension" || kind === "angle" || kind === EXCERPT);

/** The tensions of the runs that wait for review. `refs` changes whenever a run does, or is judged. */
export async function proposedTensions(workspace: Workspace, refs: string): Promise<ProposedTensions[]> {
  if (refs === "") return [];
  const { repository, store } = workspace;
  const stamp = `${store.status.head} ${refs}`;
  const cache = new DiskCache(repository, "proposed-tensions", cached);
  const kept = cache.read();
  if (kept?.stamp === stamp) return kept.proposed;
  const { unjudgedDispatches } = await import("./unjudged.ts");
  const proposed: ProposedTensions[] = [];
  for (const { start, ...dispatch } of await unjudgedDispatches(workspace)) {
    const read = async (): Promise<Entry[]> => {
      const added = (await treeChanges(repository, start, dispatch.tip, ["fields"])).filter(({ before }) => !before);
      const entries = [...(await store.entriesOf(store.layout, added)).values()];
      return entries.flatMap((entry) => (entry && marksTension(entry) ? entry : []));
    };
    proposed.push({
      ...dispatch,
      entries: kept?.proposed.find(({ tip }) => tip === dispatch.tip)?.entries ?? (await read()),
    });
  }
  cache.write({ stamp, proposed });
  return proposed;
}
