import { FieldworkError, isEngineRecord } from "@fieldwork/core";
import { isRegular, type LoggedCommit, readEach, type TreeChange, trailerOf } from "@fieldwork/git";
import { CommitPages, commitIds, shallowEnds } from "@fieldwork/git/history/commit-pages";
import { findTarget } from "@fieldwork/ledger/find-runs";
import { RUN_ID } from "@fieldwork/ledger/names";
import { startOf } from "@fieldwork/ledger/run-record";
import type { Entries, State } from "@fieldwork/store/store";
import { fileOf } from "@fieldwork/workspace/evidence";
import { lookUp, meanings } from "@fieldwork/workspace/lookup";
import { commitNamed, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { eventsBetween, type LogEvent } from "./events.ts";
import { LogSubject } from "./subject.ts";

export type LogActor = { person: string; email: string } | { invocable: string; dispatch: string; run?: string };

export type LogEntry = LogEvent & {
  commit: string;
  time: string;
  by: LogActor;
  /** The commit's message, without its trailers. */
  message: string;
  /** The reason given with the placement, or else the message. */
  why: string;
  /** For a placement, the files that its chunk and its scope have now. */
  ends?: { id: string; file?: string }[];
};

export interface Log {
  entries: LogEntry[];
  /** Whether the limit left older entries out. */
  more: boolean;
  /** Whether this clone lacks the start of the history. */
  shallow: boolean;
}

export interface LogOptions {
  limit: number;
  at?: string;
  /** In a long history, reads only the commits of files that are known to bear on the chunk. `more` then is true. */
  isQuick?: boolean;
}

interface Query {
  state: State;
  /** The commits to look through, newest first. */
  ids: string[];
  subject?: LogSubject;
}

/** How many files of one commit are parsed at a time, so that a large import costs only what is shown of it. */
const SLICE = 100;
/** Past this many commits, looking through every old version of every file for a mention takes seconds. */
const LONG_HISTORY = 500;

/** The committed history of a chunk, a field, a run, a dispatch or the whole workspace, newest first. */
export async function log(workspace: Workspace, reference: string | undefined, options: LogOptions): Promise<Log> {
  const { limit, at } = options;
  const tip = at === undefined ? workspace.store.status.head : await commitNamed(workspace, at);
  const state = await workspace.store.at(tip);
  const history = async (...filter: string[]): Promise<string[]> =>
    tip ? commitIds(workspace.repository, [...filter, tip]) : [];
  if (reference === undefined) return read(workspace, { state, ids: await history() }, limit);

  const isChunk = meanings(workspace, state, reference).some((id) => !isEngineRecord(state.field.file(id)?.path ?? ""));
  const work = isChunk ? undefined : await workOf(workspace, reference, state, at !== undefined, history);
  if (work) return read(workspace, work, limit);

  const id = isChunk ? lookUp(workspace, state, reference) : formerId(workspace, state, reference);
  const [ids, subject] = [await history(), new LogSubject(state, id)];
  if (options.isQuick && tip && ids.length > LONG_HISTORY) {
    const known = await commitsOn(workspace, state, tip, id);
    return {
      ...(await read(workspace, { state, ids: ids.filter((each) => known.has(each)), subject }, limit)),
      more: true,
    };
  }
  const found = await read(workspace, { state, ids, subject }, limit);
  if (isChunk || found.more || found.shallow || found.entries.length > 0) return found;
  if (at === undefined && meanings(workspace, await workspace.store.working(), reference).length > 0) return found;
  throw new FieldworkError("NOT_FOUND", `There is no note, field or run "${reference}" in this history.`, {
    hint: "Give a removed note's whole id. For a note that a run only proposes, add `--at <run>`.",
  });
}

/** The commits that changed a chunk's file under any of its names, a file that places something on it, or a generated file. */
async function commitsOn(
  { repository }: Workspace,
  { field, layout }: State,
  tip: string,
  id: string,
): Promise<Set<string>> {
  const placing = [...field.placedFrom(id), ...field.placedOnto(id)].filter(
    ({ written }) => written.via === "reference",
  );
  const own = field.isFolder(id) ? layout.folderOf(id) : field.file(id)?.path;
  const others = repository.pathspecs(placing.map(({ file }) => file.path));
  const log = (...selection: string[]): Promise<string> =>
    repository.git.run(["log", "--format=%H", "--no-show-signature", tip, ...selection]);
  const lists = await Promise.all([
    own ? log("--follow", "--", ...repository.pathspecs([own])) : "",
    log("--no-follow", "--", ":(top,glob)**/_generated/**", ...new Set(others)),
  ]);
  return new Set(lists.flatMap((list) => list.split("\n")));
}

function formerId(workspace: Workspace, { layout }: State, typed: string): string {
  const isPath = /^\.|^fields\/|\.md$/.test(typed);
  return (isPath && layout.locationOf(workspacePath(workspace, typed))) || typed.normalize().replace(/\/$/, "");
}

/** A run's or a dispatch's commits: those on its branch or, when that is gone, those that were merged. */
async function workOf(
  { repository, store }: Workspace,
  typed: string,
  state: State,
  isPinned: boolean,
  history: (...filter: string[]) => Promise<string[]>,
): Promise<Query | undefined> {
  const target = await findTarget(repository, typed);
  const id = target?.id ?? new RegExp(`^(?:runs/)?(${RUN_ID.source}(?:-[0-9a-z-]+)?)$`).exec(typed)?.[1];
  if (id === undefined) return undefined;
  const signed = ["--extended-regexp", `--grep=^(Run|Dispatch): ${id}$`];
  if (!target || isPinned) {
    const ids = await history(...signed);
    return target || ids.length > 0 ? { state, ids } : undefined;
  }
  const { head } = store.status;
  const range = [target.tip, `^${startOf(target.record)}`];
  // A reviewer's own commits on the run's branch are part of it. Those that came with the base branch are not.
  const [all, own, unmerged, end] = await Promise.all([
    commitIds(repository, range),
    commitIds(repository, [...signed, ...range]),
    head && !target.dispatch ? commitIds(repository, [...range, `^${head}`]) : [],
    store.at(target.tip),
  ]);
  const wanted = new Set([...own, ...unmerged]);
  return { state: end, ids: all.filter((commit) => wanted.has(commit)) };
}

async function read(workspace: Workspace, query: Query, limit: number): Promise<Log> {
  const ends = shallowEnds(workspace.repository);
  const ids = query.ids.filter((id) => !ends.has(id));
  const shallow = ids.length < query.ids.length;
  const commits = new CommitPages(workspace.repository, ids, query.state.layout.roots);
  const withEnds = (entry: LogEntry): LogEntry =>
    "placement" in entry
      ? {
          ...entry,
          ends: [entry.id, entry.placement.scope_id].map((id) => ({ id, file: fileOf(query.state.field, id) })),
        }
      : entry;
  for (;;) {
    const entries = await scan(workspace, query, commits, limit);
    if (entries) return { entries: entries.slice(0, limit).map(withEnds), more: entries.length > limit, shallow };
  }
}

/** Undefined when it has learnt of a rename, since the commits that it passed may have used the former id. */
async function scan(
  workspace: Workspace,
  query: Query,
  commits: CommitPages,
  limit: number,
): Promise<LogEntry[] | undefined> {
  const { state, subject } = query;
  const isShown = ({ path }: TreeChange): boolean => !isEngineRecord(path) && state.layout.slotOf(path) !== undefined;
  const entries: LogEntry[] = [];
  for await (const page of commits.pages()) {
    if (subject)
      await noticeMentions(
        workspace,
        subject,
        page.flatMap(({ changes }) => changes.filter(isShown)),
      );
    const slices = page.flatMap((commit) =>
      slicesOf(commit.changes.filter(isShown), subject).map((changes) => ({ commit, changes })),
    );
    for (let at = 0; at < slices.length; ) {
      // Many small commits share one read from git.
      const batch: typeof slices = [];
      for (let files = 0, next = slices[at]; next && files < SLICE; next = slices[++at]) {
        batch.push(next);
        files += next.changes.length;
      }
      const changes = batch.flatMap((slice) => slice.changes);
      const versions = await workspace.store.versionsOf(
        state.layout,
        changes.flatMap((change) => [{ path: change.path, after: change.before }, change]),
      );
      for (const { commit, changes: own } of batch) {
        const pairs = versions.splice(0, 2 * own.length);
        const side = (which: number): Entries => new Map(pairs.filter((_, rank) => rank % 2 === which));
        const events = eventsBetween(state.records, [side(0), side(1)], (typed) => subject?.recall(typed) ?? typed);
        const from = subject?.formerId(events, commit.id);
        if (from !== undefined) {
          const later = await commitIds(workspace.repository, ["--ancestry-path", `${commit.id}..${state.head}`]);
          subject?.renamed({ commit: commit.id, from, later: new Set(later) });
          return undefined;
        }
        for (const event of subject?.select(events, commit.id) ?? events) entries.push(entryOf(commit, event));
        if (entries.length > limit) return entries;
      }
    }
  }
  return entries;
}

/**
 * Finds files whose earlier versions mention the subject. The index has only those that still do, and misses the edited
 * and deleted.
 */
async function noticeMentions({ repository }: Workspace, subject: LogSubject, changes: TreeChange[]): Promise<void> {
  const replaced = changes.filter(({ path, before }) => isRegular(before) && !subject.owns(path));
  const contents = await readEach(repository, replaced, ({ before }) => before?.id);
  for (const [at, { path }] of replaced.entries()) if (contents[at]) subject.notice(path, contents[at]);
}

/** The files of a commit that must be parsed, in groups that can be understood apart. */
function slicesOf(changes: TreeChange[], subject: LogSubject | undefined): TreeChange[][] {
  const own = subject ? changes.filter(({ path }) => subject.owns(path)) : changes;
  if (own.length === 0) return [];
  const [gone, come] = [changes.filter(({ after }) => !after), changes.filter(({ before }) => !before)];
  if (gone.length === 0 || come.length === 0)
    return Array.from({ length: Math.ceil(own.length / SLICE) }, (_, at) => own.slice(at * SLICE, (at + 1) * SLICE));
  // The other half of a move is a file with the same bytes or, failing that, any that went the other way.
  const halves = (these: TreeChange[], those: TreeChange[]): TreeChange[] => {
    const blobOf = ({ before, after }: TreeChange): string | undefined => (before ?? after)?.id;
    const [wanted, offered] = [new Set(these.map(blobOf)), new Set(those.map(blobOf))];
    return [...wanted].every((id) => offered.has(id)) ? those.filter((change) => wanted.has(blobOf(change))) : those;
  };
  const [ownGone, ownCome] = [own.filter(({ after }) => !after), own.filter(({ before }) => !before)];
  return [[...new Set([...own, ...halves(ownGone, come), ...halves(ownCome, gone)])]];
}

function entryOf(commit: LoggedCommit, event: LogEvent): LogEntry {
  const { name, email, time } = commit.author;
  const dispatch = trailerOf(commit, "Dispatch");
  const message = commit.message.trim().replace(/\n(?:\n(?:Dispatch|Run|[A-Z]\w*(?:-\w+)+): .*)+$/, "");
  return {
    ...event,
    commit: commit.id,
    time: new Date(time * 1000).toISOString(),
    by: dispatch ? { invocable: name, dispatch, run: trailerOf(commit, "Run") } : { person: name, email },
    message,
    // A placement's own reason says why it was made, and not why it was removed.
    why: ((event.action === "placed" || event.action === "revised") && event.placement.why) || message,
  };
}
