import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { runProcess } from "@fieldwork/runtime/execute";
import { isUnagreed } from "@fieldwork/runtime/invocables/consent";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
/** After running this long, a process's next crash counts as its first. */
const HEALTHY_MS = 60_000;

/** What `keepAlive` needs from the watcher. */
export interface WatcherHooks {
  /** Resolves at the next write of anybody's, or when the dispatch is stopped. */
  nextWrite(signal: AbortSignal): Promise<void>;
  onCrash(dispatch: Dispatch, reason: string, pauseMs: number): void;
  onHold(reason: string): void;
}

/**
 * Keeps an invocable at work until it is stopped. One that stays and waits is a service. One that exits is run again
 * when something that it can read has changed, and one that crashes is run again after a pause that doubles.
 * One whose code is not as agreed is held, and tried again at each change.
 */
export async function keepAlive(
  dispatch: Dispatch,
  { nextWrite, onCrash, onHold }: WatcherHooks,
): Promise<string | undefined> {
  const {
    run: { shared },
    record,
    stopping: { signal },
  } = dispatch;
  /** Resolves to false if the dispatch is stopped first. */
  const changeSince = async (from: number): Promise<boolean> => {
    for (let position = from; !signal.aborted; ) {
      const { changed, removed } = dispatch.changesSince(position);
      if (changed.length + removed.length > 0) return true;
      position = shared.changes.length;
      await nextWrite(signal);
    }
    return false;
  };
  for (let [pauseMs, isHeld] = [FIRST_PAUSE_MS, false]; ; ) {
    const began = Date.now();
    const position = shared.changes.length;
    let failure: string | undefined;
    try {
      failure = await runProcess(dispatch);
      isHeld = false;
    } catch (error) {
      if (!isUnagreed(error)) throw error;
      if (!isHeld) onHold(messageOf(error));
      isHeld = true;
      if (await changeSince(position)) continue;
      return `could not be run: ${messageOf(error)}`;
    }
    if (signal.aborted) return undefined;
    if (failure) {
      if (Date.now() - began > HEALTHY_MS) pauseMs = FIRST_PAUSE_MS;
      onCrash(dispatch, failure, pauseMs);
      for (const child of dispatch.children) child.cancel("was cancelled when its parent failed");
      if (await sleep(pauseMs, false, { signal }).catch(() => true)) return failure;
      pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
      record.restarts = (record.restarts ?? 0) + 1;
      continue;
    }
    pauseMs = FIRST_PAUSE_MS;
    if (!(await changeSince(position))) return undefined;
  }
}
