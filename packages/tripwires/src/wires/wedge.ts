import { cases, type Wire } from "../wire.ts";
import { processWith } from "./samples.ts";

export const wedge: Wire = {
  name: "wedge",
  invariant: "A running program makes progress, or waits for something that does.",
  source: "Its pipes, and the processor time of all that it has started, from /proc or `ps`.",
  window: "The last 180 seconds, or `wires.wedge.seconds`.",
  limits:
    "A program that spins or keeps printing is left to its timeout, as is any where the system tells no processor time.",
  phases: ["live"],
  rung: "summon",
  stopLine: "runaway",
  parks: true,
  check: ({ processes = [] }) =>
    processes
      .filter(({ stillSeconds, stillLimit }) => stillSeconds >= stillLimit)
      .map(({ dispatch, stillSeconds }) => ({
        condition: "still",
        message: `It made no request, printed nothing and used no processor time for ${Math.round(stillSeconds)} s.`,
        dispatches: [dispatch],
      })),
  incidents: cases({ "a process that waits for input that never comes": processWith({ stillSeconds: 181 }) }),
  controls: cases({
    "a long and busy job": processWith({ elapsedSeconds: 3000 }),
    "a pause": processWith({ stillSeconds: 170 }),
  }),
};
