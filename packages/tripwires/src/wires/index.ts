// Each wire that is exported here is built in.
export { alphabet } from "./alphabet.ts";
export { appendOnly } from "./append-only.ts";
export { checkout } from "./checkout.ts";
export { codeDrift } from "./code-drift.ts";
export { credential } from "./credential.ts";
export { ledgerClosure } from "./ledger-closure.ts";
export { livelock } from "./livelock.ts";
export { policyBreach } from "./policy-breach.ts";
export { provenance } from "./provenance.ts";
export { spending } from "./spending.ts";
export { turnConservation } from "./turn-conservation.ts";
export { wallClock } from "./wall-clock.ts";
export { wedge } from "./wedge.ts";
