import { onNotice } from "@fieldwork/core";
import { wireFeatures } from "@fieldwork/operations/wiring";
import { runProgram } from "./program.ts";
import { print } from "./terminal/output.ts";

// A reader such as `head` may close the pipe early. What it did not want is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

onNotice((text) => print(process.stderr, text));
wireFeatures();

runProgram(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
