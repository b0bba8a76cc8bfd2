import type { Client, Judgement } from "@fieldwork/client";

/** The calls that the triad makes to local models. Each gives `undefined` when no trained model answers. */
export interface ModelClient {
  embed(texts: string[]): Promise<Float32Array[] | undefined>;
  judge(pairs: { a: string; b: string }[]): Promise<Judgement[] | undefined>;
}

/** Small enough that siblings take turns at the model and the progress moves. */
const BATCH = { texts: 128, pairs: 32 };
/** A service that runs for months starts afresh past this many answers. The engine's cache still has them. */
const ANSWERS_KEPT = 100_000;

/**
 * Asks in batches, and only for what it has not asked before. The `lexical` backend only counts shared words, which
 * the triad does itself with the field's own word frequencies, so its answers are no second opinion and are dropped.
 */
function remembering<Item, Answer>(
  report: (done: number, total: number) => Promise<void>,
  size: number,
  keyOf: (item: Item) => string,
  call: (batch: Item[]) => Promise<[model: string, answers: Answer[]]>,
): (items: Item[]) => Promise<Answer[] | undefined> {
  const known = new Map<string, Answer>();
  let isLexical = false;
  return async (items: Item[]): Promise<Answer[] | undefined> => {
    if (isLexical) return undefined;
    if (known.size > ANSWERS_KEPT + 2 * items.length) known.clear();
    const answers = items.map((item) => known.get(keyOf(item)));
    const missing = [...new Map(items.filter((_, at) => !answers[at]).map((item) => [keyOf(item), item]))];
    for (let done = 0; done < missing.length; done += size) {
      await report(done, missing.length);
      const batch = missing.slice(done, done + size);
      const [model, given] = await call(batch.map(([, item]) => item));
      isLexical = model === "lexical";
      if (isLexical) break;
      for (const [at, [key]] of batch.entries()) known.set(key, given[at] as Answer);
    }
    if (missing.length > 0) await report(missing.length, missing.length);
    return isLexical ? undefined : items.map((item, at) => answers[at] ?? (known.get(keyOf(item)) as Answer));
  };
}

export function modelsOf(client: Pick<Client, "embed" | "judge" | "progress">): ModelClient {
  return {
    embed: remembering(
      (done, total) => client.progress("reading", done, total),
      BATCH.texts,
      (text: string) => text,
      (batch) => client.embed(batch).then(({ model, vectors }) => [model, vectors]),
    ),
    judge: remembering(
      (done, total) => client.progress("comparing", done, total),
      BATCH.pairs,
      ({ a, b }: { a: string; b: string }) => `${a}\0${b}`,
      (batch) => client.judge(batch).then(({ model, judgements }) => [model, judgements]),
    ),
  };
}
