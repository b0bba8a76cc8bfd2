import type { PatternMatcher } from "@fieldwork/governance/patterns/matcher";
import type { Pattern } from "@fieldwork/governance/patterns/pattern";
import { withModels } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { openFinder } from "./match/finder.ts";
import type { MatchOptions } from "./match.ts";

export interface DuplicatePair {
  patterns: string[];
  similarity: number;
}

/** Pairs each of these patterns with its near-duplicates in the library, most similar first. */
export async function duplicatePairs(matcher: PatternMatcher, patterns: readonly Pattern[]): Promise<DuplicatePair[]> {
  const pairs = new Map<string, DuplicatePair>();
  for (const pattern of patterns) {
    for (const { name, similarity } of await matcher.duplicatesOf(pattern)) {
      const names = [pattern.name, name].sort();
      pairs.set(names.join("/"), { patterns: names, similarity });
    }
  }
  return [...pairs.values()].sort((a, b) => b.similarity - a.similarity);
}

export async function findDuplicates(
  workspace: Workspace,
  options: MatchOptions,
): Promise<{ duplicates: DuplicatePair[] }> {
  return withModels(workspace, options, async (models) => {
    const { matcher } = await openFinder(
      workspace.repository,
      await workspace.store.working(),
      models,
      options.onIndexing,
    );
    return {
      duplicates: await duplicatePairs(
        matcher,
        matcher.profiles.map(({ pattern }) => pattern),
      ),
    };
  });
}
