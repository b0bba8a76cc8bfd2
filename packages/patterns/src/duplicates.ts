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

/** Pairs each pattern that `among` picks with its near-duplicates in the library, most similar first. */
export async function duplicatePairs(
  matcher: PatternMatcher,
  among: (pattern: Pattern) => boolean,
): Promise<DuplicatePair[]> {
  const pairs = new Map<string, DuplicatePair>();
  for (const { pattern } of matcher.profiles.filter(({ pattern }) => among(pattern))) {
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
    const state = await workspace.store.working();
    const { matcher } = await openFinder(workspace.repository, state, models, options.onIndexing);
    return { duplicates: await duplicatePairs(matcher, () => true) };
  });
}
