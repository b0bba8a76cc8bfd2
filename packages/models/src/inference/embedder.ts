import { readFileSync } from "node:fs";
import { type ModelPaths, pathOf } from "../catalog.ts";
import { unitLength } from "../unit.ts";
import type { Infer } from "./messages.ts";
import { int64Tensor, openSession } from "./session.ts";
import { loadTokenizer } from "./tokens.ts";

/** A text's vector is the mean of its tokens' vectors, as in sentence-transformers. */
export async function loadEmbedder(paths: ModelPaths): Promise<Infer> {
  const tokenize = loadTokenizer(paths);
  const run = await openSession(
    { graph: readFileSync(pathOf(paths, "onnx/model_quantized.onnx")) },
    "last_hidden_state",
  );
  return async (input) => {
    const ids = tokenize(input);
    const shape = [1, ids.length];
    const filled = (value: number): number[] => ids.map(() => value);
    const states = await run({
      input_ids: int64Tensor(ids, shape),
      attention_mask: int64Tensor(filled(1), shape),
      token_type_ids: int64Tensor(filled(0), shape),
    });
    const width = states.length / ids.length;
    const sums = new Float32Array(width).map((_, column) => {
      let sum = 0;
      for (let index = column; index < states.length; index += width) sum += states[index] ?? 0;
      return sum;
    });
    return unitLength(sums);
  };
}
