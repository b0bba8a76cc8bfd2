import { plural } from "@fieldwork/core";
import type { OnIndexing } from "@fieldwork/patterns/meanings";
import type { RunEvent } from "@fieldwork/runtime/live-run";
import { noticeOf } from "@fieldwork/runtime/run";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import { inWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import type { Person, StatusLines } from "../person.ts";
import { dim, tripHeadline, yellow } from "../render/index.ts";

function bar(done: number, total: number): string {
  const filled = Math.round(20 * Math.min(done / (total || 1), 1));
  return `${"█".repeat(filled)}${"░".repeat(20 - filled)}`;
}

/** Shows a run's progress: a row for each dispatch and download, and its notices above them. */
export class Progress {
  /** The notices that have been shown already. */
  readonly told = new Set<string>();
  readonly #status: StatusLines;
  readonly #activity = new Map<string, string>();

  constructor(person: Person) {
    this.#status = person.statusLines();
  }

  readonly onEvent = (event: RunEvent): void => {
    const { rows } = this.#status;
    // A download that failed sends no last event.
    if (event.type === "fallback") for (const key of rows.keys()) if (key.includes("/")) rows.delete(key);
    const notice = noticeOf(event);
    if (notice) {
      this.#status.print(yellow(notice));
      this.told.add(notice);
    } else if (event.type === "trip") this.#status.print(tripHeadline(event.trip));
    else if (event.type === "output") this.#status.print(event.text);
    else if (event.type === "progress") rows.set(event.type, `${bar(event.done, event.total)} ${event.message}`);
    else if (event.type === "download") {
      const { model, received, total } = event;
      const size = `${Math.round(received / 1e6)}/${Math.round(total / 1e6)} MB`;
      if (received >= total) rows.delete(model);
      else rows.set(model, `Fetching ${model}  ${bar(received, total)} ${size}`);
      this.#status.announce(model);
    } else if (event.type === "dispatch") {
      const { id, invocable, status, commits } = event.dispatch;
      if (event.progress) {
        const { message, done = 0, total } = event.progress;
        const share = total ? `${bar(done, total)} ${done}/${total} ` : "";
        this.#activity.set(id, share + message.replace(/\s+/g, " "));
      }
      const activity = status === "running" ? (this.#activity.get(id) ?? "working") : status;
      rows.set(id, `${invocable.padEnd(10)}  ${plural(commits, "commit").padEnd(11)}  ${dim(activity)}`);
    }
  };

  close(): void {
    this.#status.close();
  }
}

/** Shows a model's download and notices while `work` uses it. */
export async function withModel<T>(
  person: Person,
  work: (choice: ModelChoice, progress: Progress) => Promise<T>,
): Promise<T> {
  const progress = new Progress(person);
  try {
    return await work({ model: person.model, onEvent: progress.onEvent }, progress);
  } finally {
    progress.close();
  }
}

/** `withModel`, for work in the person's workspace. */
export const withModelInWorkspace = <T>(
  person: Person,
  work: (workspace: Workspace, choice: ModelChoice) => Promise<T>,
): Promise<T> => withModel(person, (choice) => inWorkspace(person.cwd, (workspace) => work(workspace, choice)));

/** Says once that patterns are being embedded, and again at each tenth of a long job. */
export function indexingNotices(person: Person): OnIndexing {
  let told = -1;
  return (done, total) => {
    const step = total > 1000 ? Math.floor((10 * done) / total) : 0;
    if (step > told) person.tell(dim(`Embedding ${total} new patterns, once${step > 0 ? `: ${step * 10}%` : ""}`));
    told = step;
  };
}
