import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "@fieldwork/core";
import { DiskCache, type Repository } from "@fieldwork/git";
import { checkoutStatus } from "@fieldwork/git/checkout/files";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";

const finding = z.object({
  kind: z.string(),
  file: z.string(),
  line: z.number(),
  text: z.string(),
  quote: z.string(),
  why: z.string(),
  evidence: z.array(z.object({ file: z.string() })),
  fix: z.optional(z.object({ text: z.string() })),
});

export type KnownFinding = z.infer<typeof finding>;

const cacheOf = (repository: Repository): DiskCache<{ stamp: string; findings: KnownFinding[] }> =>
  new DiskCache(repository, "known-drift", z.object({ stamp: z.string(), findings: z.array(finding) }));

/** What the last look found, without looking again. */
export const lastDrift = (repository: Repository): KnownFinding[] => cacheOf(repository).read()?.findings ?? [];

/**
 * The drift in the working tree. `drift` itself reads every file to learn that nothing has changed, which is too slow
 * for each search, so this goes by git's status. `refs` stands for the ledger, whose rejections silence findings.
 */
export async function currentDrift({ repository, store }: Workspace, refs: Promise<string>): Promise<KnownFinding[]> {
  // Opening the workspace has looked at the fields, which may be most of the files.
  const { head, dirty } = await checkoutStatus(repository, [repository.fromGit(".")], ["fields"]);
  const versions = [...new Set([...dirty, ...store.status.dirty])].sort().map((path) => {
    const file = join(repository.root, path);
    const stats = existsSync(file) ? statSync(file) : undefined;
    return [path, stats?.size, stats?.ctimeMs];
  });
  // The bundle's file names hold a hash of its code, and so of the detectors.
  const stamp = digest([import.meta.url, head, versions, await refs], 32);
  const cache = cacheOf(repository);
  const kept = cache.read();
  if (kept?.stamp === stamp) return kept.findings;
  const { findDrift } = await import("@fieldwork/workspace/drift/drift");
  const findings = z.array(finding).parse((await findDrift(repository)).findings);
  cache.write({ stamp, findings });
  return findings;
}
