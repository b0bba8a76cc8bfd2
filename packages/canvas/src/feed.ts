import {
  type Difference,
  type Field,
  idsOf,
  isEmpty,
  isEngineRecord,
  oneLine,
  Transition,
  Walk,
} from "@fieldwork/core";
import { type Repository, trailerOf } from "@fieldwork/git";
import type { FileContent, JournalCommit } from "@fieldwork/git/writer/commit-graph";
import { PROPOSAL, WITHDRAWS } from "@fieldwork/ledger/names";
import type { Proposal } from "@fieldwork/review/findings/finding";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Entries, State } from "@fieldwork/store/store";
import { describe } from "@fieldwork/workspace/describe";
import type { Description, FindingKind } from "@fieldwork/workspace/describe/description";
import { titleOf } from "./graph-nodes.ts";

/** One write of a dispatch. */
export interface FeedItem {
  number: number;
  /** Empty for a commit that a person added to the branch. */
  dispatch: string;
  /** Seconds since 1970. */
  time: number;
  kind: FindingKind;
  /** The built-in type, or the type of thought, of the chunk that it adds. */
  type?: string;
  text: string;
  /** The chunk that it adds, if it adds just one. */
  born?: string;
  /** The other chunks that it is about. */
  about: { id: string; title: string }[];
}

/** One write of a run. Only `beat` is sent to the page, and the rest stays on the server. */
export interface FeedWrite {
  beat: FeedItem;
  ids: string[];
  proposal?: string;
}

const TEXT_CHARS = 600;
const ENDS_SHOWN = 3;

function bytesOf(repository: Repository, content: FileContent): string | Buffer | undefined {
  return content === null ? undefined : typeof content === "string" ? content : repository.git.blobSync(content.id);
}

/** The writes of one run in order, from its journal while it works and from git afterwards. */
export class RunFeed {
  writes: FeedWrite[] = [];
  /** The files that each write changed, withdrawals included. */
  readonly changes: Entries[] = [];
  readonly #walk: Walk;

  constructor(private readonly start: State) {
    this.#walk = new Walk(start.records);
  }

  static of({ start, all }: Proposal): RunFeed {
    const feed = new RunFeed(start);
    for (const finding of all) {
      const { commit, entries, dispatch = "", difference } = finding;
      feed.#advance(entries);
      feed.#add({ dispatch, time: commit.author.time }, finding, difference);
    }
    return feed;
  }

  /** The run's start, with everything that it has written. */
  get field(): Field {
    return this.#walk.field;
  }

  take(repository: Repository, step: JournalCommit): void {
    const { layout } = this.start;
    const entries: Entries = new Map(
      step.files.map(([path, content]) => {
        const bytes = layout.slotOf(path) && bytesOf(repository, content);
        return [path, bytes === undefined ? null : parseFile(layout, path, bytes)];
      }),
    );
    const [dispatch, withdrawn] = [trailerOf(step, "Dispatch"), trailerOf(step, WITHDRAWS)];
    if (entries.size === 0) return;
    // The person's edits under `watch`, and the run's own record, are no proposals.
    if (dispatch === undefined && withdrawn === undefined) {
      this.#walk.advance(entries);
      return;
    }
    const { difference } = new Transition(this.field, entries);
    this.#advance(entries);
    if (withdrawn !== undefined) this.writes = this.writes.filter(({ proposal }) => proposal !== withdrawn);
    else {
      const description: Description = isEmpty(difference)
        ? { kind: "change", summary: step.message.split("\n")[0] ?? "" }
        : describe(difference, (id) => this.#isRecord(id));
      const origin = { dispatch: dispatch ?? "", time: step.time };
      this.#add({ ...origin, proposal: trailerOf(step, PROPOSAL) }, description, difference);
    }
  }

  #advance(entries: Entries): void {
    this.#walk.advance(entries);
    this.changes.push(entries);
  }

  #isRecord(id: string): boolean {
    return isEngineRecord(this.field.file(id)?.path ?? "");
  }

  #add(
    { dispatch, time, ...kept }: Pick<FeedItem, "dispatch" | "time"> & Pick<FeedWrite, "proposal">,
    { kind, summary, placement }: Description,
    difference: Difference,
  ): void {
    const { field } = this;
    const added = difference.chunks.added.filter(({ id }) => !this.#isRecord(id));
    // What comes as another note goes is that note, renamed.
    const born =
      added.length === 1 && difference.chunks.removed.length === 0
        ? added[0]
        : added.find(({ id }) => id === placement?.chunk_id);
    const ids = idsOf(difference).filter((id) => !this.#isRecord(id));
    const joined = new Set(born?.placements.flatMap(({ type, scope_id }) => (type === "instance" ? scope_id : [])));
    const isType = (id: string): boolean => id.startsWith("core/");
    const typed = born?.placements.find(
      ({ type, scope_id, kind: tie }) =>
        type === "instance" && (isType(scope_id) || (kind === "thought" && tie !== "thought")),
    );
    const about = ids.filter((id) => id !== born?.id && !joined.has(id) && !isType(id)).slice(0, ENDS_SHOWN);
    const beat = {
      number: this.changes.length,
      dispatch,
      time,
      kind,
      type: typed?.scope_id,
      text: oneLine(born?.body.text || (kind === "change" ? summary : placement?.why) || summary, TEXT_CHARS),
      born: born?.id,
      about: about.map((id) => ({ id, title: titleOf(field, id) })),
    };
    this.writes.push({ beat, ids, ...kept });
  }
}
