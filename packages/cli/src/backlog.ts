import { FieldworkError, LIMITS } from "@fieldwork/core";

/** Counts the requests that wait for their answer, and refuses those that come faster than they can be served. */
export function backlog(): <T>(serve: () => Promise<T>) => Promise<T> {
  let waiting = 0;
  return async (serve) => {
    if (waiting >= LIMITS.waitingRequests)
      throw new FieldworkError("FLOODED", `${LIMITS.waitingRequests} requests are waiting for their answers already.`, {
        hint: "Wait for those, then send this one again.",
      });
    waiting++;
    try {
      return await serve();
    } finally {
      waiting--;
    }
  };
}
