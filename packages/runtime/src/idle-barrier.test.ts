import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { IdleBarrier } from "./idle-barrier.ts";

function barrierOf(...dispatches: string[]) {
  const barrier = new IdleBarrier();
  for (const dispatch of dispatches) barrier.joined(dispatch);
  return barrier;
}

const stateOf = (waiting: Promise<boolean>) => Promise.race([waiting, nextTurn().then(() => nextTurn("waiting"))]);

test("a dispatch waits until somebody writes, or until all are waiting", async () => {
  const barrier = barrierOf("a", "b");
  const first = barrier.wait("a", false);
  expect(await stateOf(first)).toBe("waiting");
  barrier.wrote();
  expect(await first).toBe(false);
  expect(await Promise.all([barrier.wait("a", false), barrier.wait("b", false)])).toEqual([true, true]);
});

test("a service sleeps through an idle run", async () => {
  expect(await stateOf(barrierOf("a").wait("a", true))).toBe("waiting");
});

test("the runtime's own work keeps a run from being idle, and a blocked parent does not", async () => {
  const barrier = barrierOf("parent", "child");
  let finish = () => undefined;
  barrier.during(
    new Promise((resolve) => {
      finish = resolve;
    }),
  );
  barrier.blockedOn("parent", new Promise(() => undefined));
  const waiting = barrier.wait("child", false);
  expect(await stateOf(waiting)).toBe("waiting");
  finish();
  expect(await waiting).toBe(true);
});
