import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatch } from "../run/dispatch.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
/** A process that lasted this long was healthy, and its next crash is a first one. */
const HEALTHY_MS = 60_000;

/** What a service's keeper has to do with the watcher. */
export interface Keeping {
  /** Resolves at the next write of anybody's, or when the dispatch is stopped. */
  nextWrite(signal: AbortSignal): Promise<void>;
  onCrash(dispatch: Dispatch, reason: string, pauseMs: number): void;
}

/**
 * Keeps an invocable at work until it is stopped. One that stays and waits is a service. One that exits is run again
 * when something that it can read has changed, and one that crashes is run again after a pause that doubles.
 */
export async function keepAlive(dispatch: Dispatch, { nextWrite, onCrash }: Keeping): Promise<string | undefined> {
  const {
    run: { shared },
    member,
    record,
    stopping: { signal },
  } = dispatch;
  for (let pauseMs = FIRST_PAUSE_MS; ; ) {
    const began = Date.now();
    let position = shared.news.length;
    const failure = await dispatch.once();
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
    for (;;) {
      const { changed, removed } = shared.news.since(
        position,
        member.id,
        shared.field,
        shared.accessOf(member),
        undefined,
      );
      if (changed.length + removed.length > 0) break;
      position = shared.news.length;
      await nextWrite(signal);
      if (signal.aborted) return undefined;
    }
  }
}
