import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Rolldown } from "tsdown";
import { cacheFileOf, compileChunk } from "./src/code-cache.ts";

/** A larger chunk is a library that few commands load, and of which they run little. */
const LARGEST_CHARS = 1_000_000;

/** Writes V8's code for each chunk beside it, for `src/launch.ts`. */
export const precompile = (): Rolldown.Plugin => ({
  name: "precompile",
  writeBundle({ dir = "" }, bundle) {
    for (const file of Object.values(bundle)) {
      // In code from a cache, Node 20 cannot run an `import()`.
      if (file.type !== "chunk" || /^#!|\bimport\(/.test(file.code) || file.code.length > LARGEST_CHARS) continue;
      // V8 would compile a function only at its first call. The flag is put back first, since a cache names its flags.
      setFlagsFromString("--no-lazy");
      const script = compileChunk(file.code, file.fileName);
      setFlagsFromString("--lazy");
      writeFileSync(cacheFileOf(join(dir, file.fileName)), script.createCachedData());
    }
  },
});
