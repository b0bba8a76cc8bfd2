import {
  type Changes,
  type Difference,
  distinct,
  type Field,
  isEngineRecord,
  isOpen,
  itemsOf,
  KEY,
  type Placement,
  type Transition,
} from "@fieldwork/core";
import { readLog, trailerOf } from "@fieldwork/git";
import { previewMerge } from "@fieldwork/git/history/merge-preview";
import { findTarget, type Target } from "@fieldwork/ledger/find-runs";
import { startOf } from "@fieldwork/ledger/run-record";
import { transitionBetween } from "@fieldwork/store/compare";
import type { State } from "@fieldwork/store/store";
import { type CitedPassage, evidenceWithLines, fileOf } from "../evidence.ts";
import { lookUp, meanings } from "../lookup.ts";
import { type Unreadable, unreadableIn } from "../queries.ts";
import { commitNamed, stateAt, type Workspace } from "../workspace.ts";
import { type MovedChunk, withoutFolders } from "./folders.ts";
import { type FieldDiff, keyAfterRenames, shapeDifference } from "./shape.ts";

export type CitedPlacement = Placement & { evidence?: CitedPassage[] };

export interface StateDiff extends FieldDiff, Unreadable {
  chunks: FieldDiff["chunks"] & { moved: MovedChunk[] };
  placements: Changes<CitedPlacement>;
  tensions: { opened: CitedPlacement[]; closed: CitedPlacement[] };
  /** By id, the file of each chunk under `chunks` that has one, and the line on which its text starts. */
  places: Record<string, { file: string; line: number }>;
}

/** Names the working tree where a revision is expected. */
const WORKING_TREE = [".", "worktree"];

/** With one name: what that run or dispatch did, or how the working tree differs from that revision. */
export async function diff(
  workspace: Workspace,
  a: string | undefined,
  b: string | undefined,
  scopes: readonly string[],
): Promise<StateDiff> {
  const [before, after] = await sides(workspace, a ?? "HEAD", b);
  const transition = transitionBetween(before, after);
  const within = scopes.map((scope) =>
    lookUp(workspace, meanings(workspace, after, scope).length > 0 ? after : before, scope),
  );
  const fields = [before.field, after.field];
  const isRecord = (id: string): boolean => fields.some((field) => isEngineRecord(field.file(id)?.path ?? ""));
  const isInside = (id: string): boolean =>
    within.every((scope) => fields.some((field) => field.lineage(id).has(scope)));
  // A file with a typo has not been removed. It is listed as unreadable instead.
  const isUnreadable = (id: string): boolean => after.field.file(id)?.chunk.origin === "broken";
  const keepsChunk = ({ id }: { id: string }): boolean => !isRecord(id) && !isUnreadable(id) && isInside(id);
  const keeps = ({ chunk_id, scope_id }: Placement): boolean =>
    !isRecord(chunk_id) && ![chunk_id, scope_id].some(isUnreadable) && (isInside(chunk_id) || isInside(scope_id));

  const { chunks, placements } = transition.difference;
  const shaped = shapeDifference({ chunks: filtered(chunks, keepsChunk), placements: filtered(placements, keeps) });
  const { opened, closed } = tensionChanges(transition, shaped);
  const { chunks: notes, placements: links } = withoutFolders(shaped, before.field, after.field);
  const cited =
    ({ field }: State) =>
    (placement: Placement): CitedPlacement => ({ ...placement, evidence: evidenceWithLines(field, placement) });
  const ids = [
    ...[...notes.added, ...notes.removed, ...notes.changed, ...notes.moved].map(({ id }) => id),
    ...notes.renamed.flatMap(({ from, to }) => [from, to]),
  ];
  const places = ids.flatMap((id) => {
    const { field } = after.field.file(id) ? after : before;
    const file = fileOf(field, id);
    return file ? [[id, { file, line: (field.file(id)?.linesAbove ?? 0) + 1 }]] : [];
  });
  return {
    chunks: notes,
    placements: {
      added: links.added.map(cited(after)),
      removed: links.removed.map(cited(before)),
      changed: links.changed.map((change) => ({ ...change, after: cited(after)(change.after) })),
    },
    tensions: { opened: opened.filter(keeps).map(cited(after)), closed: closed.filter(keeps).map(cited(before)) },
    places: Object.fromEntries(places),
    ...unreadableIn(after),
  };
}

async function sides(workspace: Workspace, a: string, b: string | undefined): Promise<[State, State]> {
  const { store, repository } = workspace;
  const range = b === undefined ? /^(.*?)(\.{2,3})(.*)$/.exec(a) : null;
  const state = (name: string | undefined): Promise<State> => {
    if (name === "HEAD") return store.at(store.status.head);
    return stateAt(workspace, name === undefined || WORKING_TREE.includes(name) ? undefined : name);
  };
  if (range) {
    const [from, to] = [range[1] || "HEAD", range[3] || "HEAD"];
    if (range[2] === "..") return Promise.all([state(from), state(to)]);
    const tips = await Promise.all([from, to].map((name) => commitNamed(workspace, name)));
    return Promise.all([state(await repository.git.run(["merge-base", ...tips])), state(to)]);
  }
  const target = b === undefined && a !== "HEAD" ? await findTarget(repository, a) : undefined;
  return Promise.all(
    target ? [store.at(await baseOfDiff(workspace, target)), store.at(target.tip)] : [state(a), state(b)],
  );
}

/** A run's start, with whatever of the current branch has since been merged or rebased into it, which is not its work. */
async function baseOfDiff({ repository, store }: Workspace, { record, tip }: Target): Promise<string> {
  const { head } = store.status;
  const start = startOf(record);
  if (!head || head === record.base) return start;
  const shared = await repository.mergeBase(head, tip);
  if (!shared || shared === tip || (await repository.isAncestor(shared, start))) return start;
  const [commit] = await readLog(repository, ["-1", shared, "--"]);
  return commit && trailerOf(commit, "Run") === record.run
    ? start
    : (await previewMerge(repository, shared, start)).tree;
}

function filtered<T>({ added, removed, changed }: Changes<T>, keep: (item: T) => boolean): Changes<T> {
  return {
    added: added.filter(keep),
    removed: removed.filter(keep),
    changed: changed.filter(({ after }) => keep(after)),
  };
}

/** A tension opens or closes with its placement, or when a chunk that it quotes is edited. */
function tensionChanges({ before, after, difference }: Transition, { chunks }: FieldDiff): StateDiff["tensions"] {
  const ids = subjectsOf(difference);
  const newIds = new Map(chunks.renamed.map(({ from, to }) => [from, to]));
  const openIn = (field: Field): Map<string, Placement> => {
    const copies =
      field.records.count(KEY.kind("tension")) > 0
        ? ids.flatMap((id) => [...field.placedFrom(id), ...field.placedOnto(id)])
        : [];
    const open = distinct(
      copies.filter((copy) => isOpen(field, copy)),
      "chunk_id",
    );
    return new Map(open.map((tension) => [keyAfterRenames(tension, newIds), tension]));
  };
  const [was, is] = [openIn(before), openIn(after)];
  const only = (these: typeof was, those: typeof was): Placement[] =>
    [...these].flatMap(([key, tension]) => (those.has(key) ? [] : tension));
  return { opened: only(is, was), closed: only(was, is) };
}

function subjectsOf({ chunks, placements }: Difference): string[] {
  const ends = itemsOf(placements).flatMap(({ kind, chunk_id, scope_id }) =>
    kind === "tension" ? [chunk_id, scope_id] : [],
  );
  return [...new Set([...chunks.changed.map(({ after }) => after.id), ...ends])];
}
