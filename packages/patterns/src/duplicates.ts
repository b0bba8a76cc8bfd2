import type { Matcher } from "@fieldwork/governance/patterns/matcher";
import type { Pattern } from "@fieldwork/governance/patterns/pattern";
import { withModels } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { openFinder } from "./finder.ts";
import type { MatchOptions } from "./match.ts";

export interface Duplicate {
  patterns: string[];
  similarity: number;
}

/** The pairs in which one of these patterns says nearly what another of the library does, the likest first. */
export async function pairsOf(matcher: Matcher, patterns: readonly Pattern[]): Promise<Duplicate[]> {
  const pairs = new Map<string, Duplicate>();
  for (const pattern of patterns) {
    for (const { name, similarity } of await matcher.twinsOf(pattern)) {
      const names = [pattern.name, name].sort();
      pairs.set(names.join("/"), { patterns: names, similarity });
    }
  }
  return [...pairs.values()].sort((a, b) => b.similarity - a.similarity);
}

export async function findDuplicates(
  workspace: Workspace,
  options: MatchOptions,
): Promise<{ duplicates: Duplicate[] }> {
  return withModels(workspace, options, async (models) => {
    const { matcher } = await openFinder(
      workspace.repository,
      await workspace.store.working(),
      models,
      options.onIndexing,
    );
    return {
      duplicates: await pairsOf(
        matcher,
        matcher.profiles.map(({ pattern }) => pattern),
      ),
    };
  });
}
