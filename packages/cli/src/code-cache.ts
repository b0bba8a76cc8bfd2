import { constants, Script } from "node:vm";

// After editing a chunk in dist/ by hand, delete this file, or V8 may run the old code.
export const cacheFileOf = (chunk: string): string => `${chunk}.v8`;

/** Compiles a chunk of the bundle. V8 passes over a cache that another version of it has made. */
export const compileChunk = (source: string, filename: string, cachedData?: Buffer): Script =>
  new Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, {
    filename,
    cachedData,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
