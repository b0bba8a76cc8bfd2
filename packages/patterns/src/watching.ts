import { messageOf } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import type { WatchEvent } from "@fieldwork/watch/watching-run";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { readPatternRecords } from "./ledger.ts";
import type { WorkOptions } from "./performing.ts";

/** Proposes the graduations and retirements that fall due while `watch` runs. */
export class RecurringEvaluation {
  readonly #told = new Set<string>();
  #work: Promise<void> = Promise.resolve();
  #isQueued = false;

  /** Call it whenever a use may have been judged. It holds nothing up, and never fails. */
  follow(repository: Repository, options: WorkOptions, tell: (event: WatchEvent) => void): void {
    const { builtIns, client, model, signal, onEvent } = options;
    const notify = (message: string): void => {
      if (!this.#told.has(message) && !signal.aborted) tell({ type: "notice", message });
      this.#told.add(message);
    };
    const look = async (): Promise<void> => {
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
      .then(look)
      .catch((error) => notify(`The patterns could not be evaluated: ${messageOf(error)}`));
  }

  /** A proposal that is under way is finished, so that it is neither half made nor made again. */
  settled(): Promise<void> {
    return this.#work;
  }
}
