import { resolve } from "node:path";
import { plural } from "@fieldwork/core";
import { replay } from "@fieldwork/safety/calibration/replay";
import { argument, operation, type Person } from "../../operation.ts";
import { red } from "../../render/index.ts";

export default operation({
  example: "wires replay trace.jsonl",
  input: { file: argument("<file>") },
  run: ({ file }, { cwd }: Person) => replay(file === "-" ? file : resolve(cwd, file)),
  text: ({ trips, steps }, { file }) =>
    trips.map(({ wire, line, message }) => `${file}:${line}: ${red(wire)}: ${message}`).join("\n") ||
    `No loop in ${plural(steps, "step")}.`,
  failed: ({ trips }) => trips.length > 0,
});
