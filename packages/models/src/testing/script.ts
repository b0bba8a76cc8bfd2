import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

export interface Script {
  child: ChildProcess;
  ended: Promise<{ code: unknown; output: string }>;
}

/** Runs an ES module in a process of its own. It imports this package's files as `@fieldwork/models/...`. */
export function startScript(source: string): Script {
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", source], {
    cwd: import.meta.dirname,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (piece: Buffer) => {
      output += piece;
    });
  }
  return { child, ended: once(child, "close").then(([code]) => ({ code, output })) };
}
