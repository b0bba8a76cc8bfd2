import type { Client, Judgement } from "@fieldwork/client";

/** The model calls that the triad makes. Each gives `undefined` when no trained model answers. */
export interface Models {
  embed(texts: string[]): Promise<Float32Array[] | undefined>;
  judge(pairs: { a: string; b: string }[]): Promise<Judgement[] | undefined>;
}

export function dot(a: Float32Array | undefined, b: Float32Array | undefined): number {
  if (!a || !b) return 0;
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}

/** Small enough that siblings take turns at the model and the progress moves. */
const BATCH = 64;

/**
 * Calls the engine's models in batches. The `lexical` backend only counts shared words, which the triad does itself
 * with the field's own word frequencies, so its answers are dropped rather than taken for a second opinion.
 */
export function modelsOf(client: Pick<Client, "embed" | "judge" | "progress">): Models {
  async function inBatches<Item, Answer>(
    message: string,
    items: Item[],
    call: (batch: Item[]) => Promise<[model: string, answers: Answer[]]>,
  ): Promise<Answer[] | undefined> {
    const answers: Answer[] = [];
    while (answers.length < items.length) {
      await client.progress(message, answers.length, items.length);
      const [model, batch] = await call(items.slice(answers.length, answers.length + BATCH));
      if (model === "lexical") return undefined;
      answers.push(...batch);
    }
    if (items.length > 0) await client.progress(message, items.length, items.length);
    return answers;
  }
  return {
    embed: (texts) => inBatches("reading", texts, (batch) => client.embed(batch).then((r) => [r.model, r.vectors])),
    judge: (pairs) =>
      inBatches("comparing", pairs, (batch) => client.judge(batch).then((r) => [r.model, r.judgements])),
  };
}
