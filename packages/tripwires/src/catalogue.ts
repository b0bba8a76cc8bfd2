import { type CalibrationCase, cases, type Wire } from "./wire.ts";
import { alphabet } from "./wires/alphabet.ts";
import { appendOnly } from "./wires/append-only.ts";
import { checkout } from "./wires/checkout.ts";
import { codeDrift } from "./wires/code-drift.ts";
import { credential } from "./wires/credential.ts";
import { ledgerClosure } from "./wires/ledger-closure.ts";
import { livelock } from "./wires/livelock.ts";
import { policyBreach } from "./wires/policy-breach.ts";
import { provenance } from "./wires/provenance.ts";
import { processWith, rounds, runWith } from "./wires/samples.ts";
import { spending } from "./wires/spending.ts";
import { turnConservation } from "./wires/turn-conservation.ts";
import { wallClock } from "./wires/wall-clock.ts";
import { wedge } from "./wires/wedge.ts";

export const WIRES: readonly Wire[] = [
  turnConservation,
  ledgerClosure,
  provenance,
  appendOnly,
  wedge,
  livelock,
  wallClock,
  spending,
  codeDrift,
  alphabet,
  credential,
  policyBreach,
  checkout,
];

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
  "A package that a running invocable imports is upgraded.": {
    code: [{ name: "todos", loaded: "1111", source: "1111", changed: [] }],
  },
});
