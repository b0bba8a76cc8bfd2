#!/usr/bin/env node
// Loads the bundle's chunks with the code that the build has compiled for them. Finding and compiling them would be half of
// what a short command adds to Node's own start, and Node 20 keeps no such cache itself.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFileOf, compileChunk } from "./code-cache.ts";

const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return require(name);
  const loaded = chunks.get(name);
  if (loaded) return loaded.exports;
  const [file, chunk] = [join(__dirname, name), { exports: {} }];
  const cache = existsSync(cacheFileOf(file)) ? readFileSync(cacheFileOf(file)) : undefined;
  const body = compileChunk(readFileSync(file, "utf8"), file, cache).runInThisContext();
  chunks.set(name, chunk);
  try {
    body.call(chunk.exports, chunk.exports, load, chunk, file, __dirname);
  } catch (error) {
    chunks.delete(name);
    throw error;
  }
  return chunk.exports;
}
Object.assign(load, require);

// A program that loads this file keeps its own way of loading the rest.
(require.main?.filename === __filename ? load : require)("./main.cjs");
