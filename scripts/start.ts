// Shows `drift` on an example with a history, or on any repository. Usage: npm start [-- <folder>]
import { spawnSync } from "node:child_process";
import { fs } from "zx";
import { writeRelay } from "../examples/relay.ts";
import { BIN, output, scratchRepository, typedPath } from "./project.ts";

const fieldwork = (...args: string[]): number =>
  spawnSync(process.execPath, [BIN, ...args], { stdio: "inherit" }).status ?? 1;

async function showExample(): Promise<boolean> {
  const folder = await scratchRepository();
  const shown = (...args: string[]): number => {
    console.log(`\n$ fieldwork ${args.join(" ")}`);
    return fieldwork("-C", folder, ...args);
  };
  try {
    writeRelay(folder);
    console.log(`\nA small project, in a scratch folder:\n\n$ git log --oneline`);
    console.log(output(folder, "git", "log", "--format=%h %s", "--abbrev=8").trimEnd());
    // `drift` exits 1 when it finds something, as it must here.
    const worked = shown("drift") === 1 && shown("drift", "--fix") === 0 && shown("review", "last") === 0;
    if (worked) console.log("\nThe scratch folder is gone. Try your own repository: npm start -- <folder>");
    return worked;
  } finally {
    fs.removeSync(folder);
  }
}

const [typed, ...options] = process.argv.slice(2);
// npm runs scripts in the package's folder, and tells them where it was started.
if (typed) process.exitCode = fieldwork("-C", typedPath(typed), "drift", ".", ...options);
else process.exitCode = (await showExample()) ? 0 : 1;
