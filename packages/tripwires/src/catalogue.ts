import { type CalibrationCase, cases, type Wire } from "./wire.ts";
import * as wires from "./wires/index.ts";
import { processWith, rounds, runWith } from "./wires/samples.ts";

/** The order in which the wires are listed and evaluated. A wire that is not named here comes last. */
const ORDER = `turn-conservation ledger-closure provenance append-only wedge livelock wall-clock
spending code-drift alphabet credential policy-breach checkout`.split(/\s/);

const rankOf = ({ name }: Wire): number => [...ORDER, name].indexOf(name);

export const WIRES: readonly Wire[] = Object.values(wires).sort((a, b) => rankOf(a) - rankOf(b));

/** Faults that are known to happen, with the evidence that they leave. They count against coverage until a wire trips on them. */
export const UNCAUGHT: readonly CalibrationCase[] = cases({
  "An agent repeats itself in other words each time.": rounds(12, (n) => [
    { action: `search for the cause, take ${n}`, observation: "nothing found" },
  ]),
  "A loop's results hold a time or a counter, and so look like progress.": rounds(12, (n) => [
    { action: "deploy", observation: `failed at 10:0${n}` },
  ]),
  "A program under `exec` loops without saving: its own tool calls are not seen.": processWith({
    elapsedSeconds: 3000,
  }),
  "A commit of a run is amended before anybody reviews it.": runWith({}, { fresh: false }),
  "A password in plain words is committed.": { credentials: [] },
  "A program spends money with a key of its own.": {
    spending: { spent: { usd: 0, tokens: 0 }, limit: { usd: 2, tokens: 500_000 }, refused: {} },
  },
  "A package that a running program imports is upgraded.": {
    code: [{ name: "todos", loaded: "1111", source: "1111", changed: [] }],
  },
});
