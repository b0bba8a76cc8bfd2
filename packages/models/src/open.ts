import { setImmediate } from "node:timers/promises";
import { FieldworkError, messageOf } from "@fieldwork/core";
import { type Ability, CATALOG, type Catalog } from "./catalog.ts";
import { embedLexically } from "./lexical/embed.ts";
import type { LoadedModel, LocalBackend } from "./local.ts";
import type { ModelOptions, Models } from "./models.ts";

const LEXICAL = "lexical";
const ITEMS_BETWEEN_YIELDS = 64;

export function openModels(options: ModelOptions, catalog: Catalog = CATALOG): Models {
  const closing = new AbortController();
  const { signal } = closing;
  const chosen: Partial<Record<Ability, Promise<LoadedModel | undefined>>> = {};
  let backend: Promise<LocalBackend> | undefined;

  async function loadOrFallBack(ability: Ability): Promise<LoadedModel | undefined> {
    if (options.backend === LEXICAL) return undefined;
    try {
      // Imported late, so that a command that calls no model pays for neither SQLite nor TLS.
      backend ??= import("./local.ts").then(({ LocalBackend }) => new LocalBackend(options, catalog));
      return await (await backend).load(ability);
    } catch (error) {
      signal.throwIfAborted();
      options.onEvent({ type: "fallback", ability, reason: messageOf(error) });
      return undefined;
    }
  }

  /** The choice is made once, so all the vectors of a run can be compared with each other. */
  function choose(ability: Ability): Promise<LoadedModel | undefined> {
    signal.throwIfAborted();
    chosen[ability] ??= loadOrFallBack(ability);
    return chosen[ability];
  }

  async function mapYielding<Item, Result>(items: Item[], compute: (item: Item) => Result): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) {
      signal.throwIfAborted();
      if (results.push(compute(item)) % ITEMS_BETWEEN_YIELDS === 0) await setImmediate();
    }
    return results;
  }

  return {
    async embed(texts) {
      const model = await choose("embed");
      if (!model) return { model: LEXICAL, vectors: await mapYielding(texts, embedLexically) };
      return { model: model.id, vectors: await model.answer(texts.map((text) => [text])) };
    },

    async judge(pairs) {
      const model = await choose("judge");
      if (!model) {
        // Imported late, since the English grammar is large.
        const { judgeLexically } = await import("./lexical/judge.ts");
        return { model: LEXICAL, judgements: await mapYielding(pairs, ({ a, b }) => judgeLexically(a, b)) };
      }
      const answers = await model.answer(pairs.map(({ a, b }) => [a, b]));
      return {
        model: model.id,
        judgements: answers.map(([contradiction = 0, entailment = 0, neutral = 0]) => ({
          contradiction,
          entailment,
          neutral,
        })),
      };
    },

    async close() {
      closing.abort(new FieldworkError("INTERNAL", "The models were closed before they answered"));
      // A backend that failed to start has been reported as a fallback, and holds nothing.
      const started = await backend?.catch(() => undefined);
      await started?.close(signal.reason);
    },
  };
}
