import { type Chunk, fullView, present, type ScopeQuery, type ScopeResult } from "@fieldwork/core";
import type { State } from "@fieldwork/store/store";
import { type At, type ShownChunk, scopeIn, showIn, type Unreadable, unreadableIn } from "@fieldwork/workspace/queries";
import { stateAt, type Workspace } from "@fieldwork/workspace/workspace";
import { CaveatFinder, type Caveats } from "./caveats/caveats.ts";
import { NO_DOUBTS, readDoubts } from "./caveats/doubts.ts";
import type { MeaningOptions } from "./meaning/meanings.ts";
import type { Found, PlacedPassage } from "./searcher.ts";

/** At a revision there are only the caveats that its own files hold. */
async function caveatsIn(
  workspace: Workspace,
  { field, records }: State,
  at: string | undefined,
  drift?: "last",
): Promise<CaveatFinder> {
  const doubts = at === undefined ? await readDoubts(workspace, records.size, drift) : NO_DOUBTS;
  return new CaveatFinder(workspace.repository, fullView(field, ""), doubts);
}

export async function show(
  workspace: Workspace,
  state: State,
  reference: string,
  { at }: At,
): Promise<ShownChunk & Caveats> {
  const chunk = showIn(workspace, state, reference);
  return { ...chunk, ...(await caveatsIn(workspace, state, at)).of(chunk.id) };
}

/** A listing does not wait for the repository to be checked for drift, and has the findings of the last check. */
export async function scope(
  workspace: Workspace,
  state: State,
  query: ScopeQuery & At,
): Promise<ScopeResult & Unreadable> {
  const [caveats, result] = await Promise.all([
    caveatsIn(workspace, state, query.at, "last"),
    (async () => scopeIn(workspace, state, query))(),
  ]);
  for (const chunk of [...result.scope, ...result.chunks.items]) Object.assign(chunk, caveats.of(chunk.id));
  return result;
}

export interface SearchResult extends Omit<Found, "hits">, Unreadable {
  items: (Chunk & Caveats & { passage: PlacedPassage })[];
}

export async function search(
  workspace: Workspace,
  text: string,
  { limit, at, ...options }: At & MeaningOptions & { limit: number },
): Promise<SearchResult> {
  const [state, { placed, withSearcher }] = await Promise.all([stateAt(workspace, at), import("./searcher.ts")]);
  const working = at === undefined ? state : await workspace.store.working();
  const view = fullView(state.field, state.head ?? "");
  const [caveats, { hits, ...how }] = await Promise.all([
    caveatsIn(workspace, state, at),
    withSearcher(options, (searcher) => searcher.search({ workspace, working, view }, text, limit)),
  ]);
  const byId = new Map(hits.map((hit) => [hit.id, hit]));
  const items = present(view, [...byId.keys()]).flatMap((chunk) => {
    const hit = byId.get(chunk.id);
    return hit ? { ...chunk, passage: placed(workspace, state.field, hit), ...caveats.of(chunk.id) } : [];
  });
  return { items, ...how, ...unreadableIn(state) };
}
