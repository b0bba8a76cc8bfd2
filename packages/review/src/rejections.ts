import { fingerprint, formerPrints, memo, type Transition } from "@fieldwork/core";
import { findRemovedFiles } from "@fieldwork/git/history/renames";
import { rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";
import { cachedFromHistory } from "./history-cache.ts";

export type IsRejected = (proposal: Transition) => boolean;

/** Tells whether a reviewer has said no to a proposal. A tension counts under the ids that its notes had earlier in the history of `head`. */
export async function readRejections(
  workspace: Workspace,
  verdicts: readonly Verdict[],
  head: string | undefined,
): Promise<IsRejected> {
  const rejected = rejectedIn(verdicts);
  if (rejected.size === 0) return () => false;
  const origins = new Map<string, string[]>();
  for (const [from, to] of head ? await movesUpTo(workspace, head) : []) memo(origins, to, () => []).push(from);
  const idsOf = (id: string): string[] => {
    const ids = new Set([id]);
    for (const each of ids) for (const origin of origins.get(each) ?? []) ids.add(origin);
    return [...ids];
  };
  return (proposal) =>
    rejected.has(fingerprint(proposal)) ||
    (origins.size > 0 && formerPrints(proposal, idsOf).some((print) => rejected.has(print)));
}

function movesUpTo(workspace: Workspace, head: string): Promise<[from: string, to: string][]> {
  const { repository, store } = workspace;
  return cachedFromHistory(workspace, "moves", z.tuple([z.string(), z.string()]), head, async (range) =>
    [...(await findRemovedFiles(repository, range, [], store.layout.roots))].flatMap(([path, { to }]) => {
      const [before, after] = [path, to].map((each) => each && store.layout.slotOf(each)?.location);
      return before && after ? [[before, after] satisfies [string, string]] : [];
    }),
  );
}
