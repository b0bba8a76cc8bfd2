import { messageOf } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import type { WatchEvent } from "@fieldwork/watch/watching-run";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { readPatternRecords } from "./history/records.ts";
import type { WorkOptions } from "./performing.ts";

/** Proposes the graduations and retirements that fall due while `watch` runs. */
export class RecurringEvaluation {
  readonly #notified = new Set<string>();
  #work: Promise<void> = Promise.resolve();
  #isQueued = false;

  /** Schedules an evaluation in the background, and never throws. Call it whenever a use may have been judged. */
  follow(repository: Repository, options: WorkOptions, tell: (event: WatchEvent) => void): void {
    const { builtIns, client, model, signal, onEvent } = options;
    const notify = (message: string): void => {
      if (!this.#notified.has(message) && !signal.aborted) tell({ type: "notice", message });
      this.#notified.add(message);
    };
    const evaluateOnce = async (): Promise<void> => {
      this.#isQueued = false;
      if (signal.aborted || (await readPatternRecords(repository)).length === 0) return;
      const { evaluate } = await import("./graduate.ts");
      const { proposals, notices } = await inWorkspace(repository.root, (workspace) =>
        evaluate(workspace, { builtIns, client, model, signal, onEvent }),
      );
      for (const proposal of proposals) tell({ type: "proposed", proposal });
      notices.forEach(notify);
    };
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#work = this.#work
      .then(evaluateOnce)
      .catch((error) => notify(`The patterns could not be evaluated: ${messageOf(error)}`));
  }

  /** Resolves when the current evaluation ends, so that stopping never leaves a proposal half made. */
  settled(): Promise<void> {
    return this.#work;
  }
}
