// Loaded into the binary with `node --require`. At each named step it tells the campaign, and stands still until answered.
import { subscribe } from "node:diagnostics_channel";
import { readSync, writeSync } from "node:fs";

const CAMPAIGN = 3;

subscribe("fieldwork:step", (step) => {
  writeSync(CAMPAIGN, `${step}\n`);
  readSync(CAMPAIGN, Buffer.alloc(1));
});
