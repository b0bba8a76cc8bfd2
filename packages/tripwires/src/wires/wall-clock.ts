import { cases, type Wire } from "../wire.ts";
import { processWith } from "./samples.ts";

export const wallClock: Wire = {
  name: "wall-clock",
  invariant: "No program outlasts its limit in real time, whatever stopped the clock of its ordinary timeout.",
  source: "The age of its process, on a clock that nothing pauses.",
  window: "Two hours or twice its timeout, whichever is longer, or `wires.wall-clock.seconds`.",
  limits: "A service's time starts anew whenever it is woken. An engine that is itself stuck checks nothing.",
  phases: ["live"],
  rung: "summon",
  stopLine: "runaway",
  parks: true,
  check: ({ processes = [] }) =>
    processes
      .filter(({ elapsedSeconds, elapsedLimit }) => elapsedSeconds >= elapsedLimit)
      .map(({ dispatch, elapsedSeconds, elapsedLimit }) => ({
        condition: "overdue",
        message: `It has run for ${Math.round(elapsedSeconds)} s, and its limit is ${elapsedLimit} s.`,
        dispatches: [dispatch],
      })),
  incidents: cases({ "a parent that awaits one child after another for ever": processWith({ elapsedSeconds: 7201 }) }),
  controls: cases({ "an hour's work": processWith({ elapsedSeconds: 3600 }) }),
};
