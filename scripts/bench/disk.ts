import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** What the files under a folder take on disk, in whole blocks. One that goes meanwhile counts for nothing. */
export function bytesUnder(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce(
    (sum, name) => sum + 512 * (lstatSync(join(folder, name), { throwIfNoEntry: false })?.blocks ?? 0),
    0,
  );
}
