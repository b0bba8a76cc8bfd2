import { resolve } from "node:path";
import { plural } from "@fieldwork/core";
import { replay } from "@fieldwork/safety/calibration/replay";
import { argument, operation, type Person } from "../../operation.ts";
import { red } from "../../render/index.ts";

export default operation({
  example: "wires replay trace.jsonl",
  details:
    'A loop is a stretch in which every step was taken three times with the same result. Polling a status gets 10 rounds, or 200 if a step sleeps or has "wait": true. It records nothing, and exits with 1 on a loop.',
  input: { file: argument("<file>") },
  run: ({ file }, { cwd }: Person) => replay(file === "-" ? file : resolve(cwd, file)),
  text: ({ trips, steps }, { file }) =>
    trips.map(({ wire, line, message }) => `${file}:${line}: ${red(wire)}: ${message}`).join("\n") ||
    `No loop in ${plural(steps, "step")}.`,
  failed: ({ trips }) => trips.length > 0,
});
