import { messageOf } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { RunResult } from "@fieldwork/runtime/run";
import type { WatchEvent } from "@fieldwork/watch/events";
import { type WatchOptions, watch } from "@fieldwork/watch/watch";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { PatternProposal } from "./graduate.ts";
import { readPatternRecords } from "./history/records.ts";

/** `proposed` means that a pattern is due for graduation or retirement, which is now proposed in a run of its own. */
export type PatternWatchEvent = WatchEvent | { type: "proposed"; proposal: PatternProposal };

/** Runs `watch`, and in the background proposes the graduations and retirements that fall due meanwhile. */
export async function watchWithPatterns(
  cwd: string,
  options: WatchOptions & { onWatch(event: PatternWatchEvent): void },
): Promise<RunResult> {
  const { builtIns, client, model, signal, onEvent } = options;
  const notified = new Set<string>();
  let [work, isQueued] = [Promise.resolve(), false];
  const notify = (message: string): void => {
    if (!notified.has(message) && !signal.aborted) options.onWatch({ type: "notice", message });
    notified.add(message);
  };
  const evaluateOnce = async (repository: Repository): Promise<void> => {
    isQueued = false;
    if (signal.aborted || (await readPatternRecords(repository)).length === 0) return;
    const { evaluate } = await import("./graduate.ts");
    const { proposals, notices } = await inWorkspace(repository.root, (workspace) =>
      evaluate(workspace, { builtIns, client, model, signal, onEvent }),
    );
    for (const proposal of proposals) options.onWatch({ type: "proposed", proposal });
    notices.forEach(notify);
  };
  const onHistory = (repository: Repository): void => {
    if (isQueued) return;
    isQueued = true;
    work = work
      .then(() => evaluateOnce(repository))
      .catch((error) => notify(`The patterns could not be evaluated: ${messageOf(error)}`));
  };
  // Waiting for the evaluation means that stopping never leaves a proposal half made.
  return watch(cwd, { ...options, onHistory }).finally(() => work);
}
