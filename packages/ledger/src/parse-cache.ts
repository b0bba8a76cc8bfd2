import { createHash } from "node:crypto";
import { DiskCache, type Repository } from "@fieldwork/git";
import { INDEX_VERSION } from "@fieldwork/store/index/record-index";
import * as z from "zod/mini";

/** Parsing this many files costs about as much as saving what is known. */
const WORTH_SAVING = 20;

/**
 * Parses files that pile up and never change, such as the records of all runs. What `parse` gave is kept by each file's
 * path and bytes, so it must depend on nothing else, and be JSON. Check what comes back against a schema.
 */
export function parseCached(
  repository: Repository,
  name: string,
  files: readonly (readonly [path: string, content: Buffer])[],
  parse: (path: string, content: Buffer) => unknown,
): unknown[] {
  if (files.length < WORTH_SAVING) return files.map(([path, content]) => parse(path, content));
  const memory = new DiskCache(repository, `${name}-v${INDEX_VERSION}`, z.record(z.string(), z.unknown()));
  const known = memory.read() ?? {};
  const parsed = files.map(([path, content]): [string, unknown] => {
    const key = createHash("sha256").update(`${path}\0`).update(content).digest("base64");
    return [key, key in known ? known[key] : (parse(path, content) ?? null)];
  });
  if (parsed.filter(([key]) => !(key in known)).length >= WORTH_SAVING) memory.write(Object.fromEntries(parsed));
  return parsed.map(([, value]) => value);
}
