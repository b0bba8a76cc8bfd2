import { DiskCache } from "@fieldwork/git";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import { INDEX_VERSION } from "@fieldwork/store/index/record-index";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";

/**
 * What `read` finds in the history of `head`, the latest first. Every run starts with this, so the answer is kept under
 * `name`, and only commits that are new since are read.
 */
export async function cachedFromHistory<T>(
  { repository, store }: Workspace,
  name: string,
  item: z.ZodMiniType<T>,
  head: string,
  read: (range: string) => Promise<T[]>,
): Promise<T[]> {
  const memory = new DiskCache(
    repository,
    name,
    z.object({ head: z.string(), terms: z.string(), found: z.array(item) }),
  );
  const terms = JSON.stringify([INDEX_VERSION, store.layout.key, [...shallowEnds(repository)]]);
  const last = memory.read();
  if (last?.terms === terms && last.head === head) return last.found;
  const known = last?.terms === terms && (await repository.isAncestor(last.head, head)) ? last : undefined;
  const found = [...(await read(known ? `${known.head}..${head}` : head)), ...(known?.found ?? [])];
  memory.write({ head, terms, found });
  return found;
}
