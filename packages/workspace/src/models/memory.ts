import type { Repository } from "@fieldwork/git";
import type { Memory } from "@fieldwork/invocables/tensions/clusters/reading";
import { contentKey, ModelCache } from "@fieldwork/models/cache";
import { cacheFileOf } from "./metered-models.ts";

/** Texts that are kept beside the models' answers, apart for each `owner`. */
export function memoryOf(repository: Repository, ...owner: unknown[]): Memory {
  const using = async <T>(use: (cache: ModelCache) => T): Promise<T> => {
    const cache = new ModelCache(cacheFileOf(repository));
    try {
      return use(cache);
    } finally {
      cache.close();
    }
  };
  return {
    load: (key) => using((cache) => cache.getText(contentKey("memory", owner, key))),
    save: (key, text) => using((cache) => cache.setText(contentKey("memory", owner, key), text)),
  };
}
