import { readdirSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { RunOptions } from "@fieldwork/runtime/run";

/** The path of something that the build puts beside the program. */
export const installedFile = (name: string): string => join(dirname(fileURLToPath(import.meta.url)), name);

/** The built-in invocables, the program itself and the typed client. */
export function installed(): Pick<RunOptions, "builtIns" | "client"> & { engine: string } {
  const memoryMb = Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20);
  // A built-in holds a whole field, which Node's own limit of 2 or 4 GB would cut short on a machine that has more.
  const heap = `--max-old-space-size=${Math.floor(0.75 * memoryMb)}`;
  const builtIns = readdirSync(installedFile("invocables")).map((file) => [
    basename(file, ".js"),
    ["node", heap, installedFile(`invocables/${file}`)],
  ]);
  return {
    builtIns: Object.fromEntries(builtIns),
    engine: installedFile("fieldwork.cjs"),
    client: pathToFileURL(installedFile("client.js")).href,
  };
}
