import type { Repository } from "@fieldwork/git";
import type { JournalCommit } from "@fieldwork/git/writer/commit-graph";
import { JournalTail } from "@fieldwork/git/writer/journal-tail";
import { type RunRecord, runRecord } from "@fieldwork/ledger/run-record";

/** A run that some process is writing now. */
export interface OngoingRun {
  record: RunRecord;
  /** The commit that its first branch starts from. */
  start: string;
  steps: JournalCommit[];
}

interface Followed extends Partial<OngoingRun> {
  tail: JournalTail;
  steps: JournalCommit[];
}

/** Follows the journals of every process that writes to this workspace. */
export class Journals {
  readonly #followed = new Map<string, Followed>();

  constructor(private readonly repository: Repository) {}

  get(run: string): OngoingRun | undefined {
    const { record, start, steps = [] } = this.#followed.get(run) ?? {};
    return record && start ? { record, start, steps } : undefined;
  }

  all(): OngoingRun[] {
    return [...this.#followed.keys()].flatMap((run) => this.get(run) ?? []);
  }

  /** Reads on, and says whether any run has begun, written or ended. */
  look(): { began: boolean; wrote: boolean; ended: boolean } {
    const events = { began: false, wrote: false, ended: false };
    for (const id of JournalTail.ids(this.repository))
      if (!this.#followed.has(id)) this.#followed.set(id, { tail: new JournalTail(this.repository, id), steps: [] });
    for (const [id, followed] of this.#followed) {
      const entries = followed.tail.read();
      if (!entries) events.ended = this.#followed.delete(id);
      let note: unknown;
      for (const entry of entries ?? []) {
        events.wrote = true;
        if ("step" in entry) followed.steps.push(entry.step);
        else if ("start" in entry) followed.start ??= entry.base;
        else if ("note" in entry) note = entry.note;
      }
      events.began ||= note !== undefined && !followed.record;
      followed.record = (note !== undefined && runRecord.safeParse(note).data) || followed.record;
    }
    return events;
  }
}
