import { readFileSync } from "node:fs";
import { unitLength } from "@fieldwork/core";
import { pathOf } from "../catalog.ts";
import type { Infer, ModelSource } from "./messages.ts";
import { int64s, openSession } from "./session.ts";
import { loadTokenizer } from "./tokens.ts";

/** A text's vector is the mean of its tokens' vectors, as in sentence-transformers. */
export async function loadEmbedder({ paths, runtime }: ModelSource): Promise<Infer> {
  const tokenize = loadTokenizer(paths);
  const graph = readFileSync(pathOf(paths, "onnx/model_quantized.onnx"));
  const run = await openSession(runtime, { graph }, "last_hidden_state");

  async function embed(ids: number[]): Promise<Float32Array> {
    const shape = [1, ids.length];
    const filled = (value: number): number[] => ids.map(() => value);
    const states = await run({
      input_ids: int64s(ids, shape),
      attention_mask: int64s(filled(1), shape),
      token_type_ids: int64s(filled(0), shape),
    });
    const width = states.length / ids.length;
    const sums = new Float32Array(width).map((_, column) => {
      let sum = 0;
      for (let index = column; index < states.length; index += width) sum += states[index] ?? 0;
      return sum;
    });
    return unitLength(sums);
  }

  return async (items) => {
    const vectors: Float32Array[] = [];
    // One text at a time: quantisation is computed per run, so in a batch a vector would depend on the other texts.
    for (const item of items) vectors.push(item instanceof Float32Array ? item : await embed(tokenize(item)));
    return vectors;
  };
}
