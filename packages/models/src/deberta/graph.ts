import { memo } from "@fieldwork/core";
import type { DebertaConfig } from "./config.ts";
import { OnnxGraph, type OnnxModel } from "./onnx.ts";
import type { Safetensors } from "./safetensors.ts";

// The judge's ONNX graph is built at each load because some mirrors of the hub serve only the publisher's safetensors.
// That also lets the 197 MB table of word embeddings stay on disk.
export const WORD_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight";
export const RESULT = "result";

/** From [token, head, feature] to [head, token, feature], and back. */
const TOKENS_AS_ROWS = [1, 0, 2];
/** From [token, head, feature] to [head, feature, token]. */
const TOKENS_AS_COLUMNS = [1, 2, 0];

/**
 * Builds one layer of DeBERTa-v2/v3, for one sequence without padding, so it needs no mask. It takes `states` and the
 * three parts of `RelativePositions`. The first layer's states are the tokens' rows of the embedding table, and the
 * last layer ends in the classification head.
 */
export function buildLayer(config: DebertaConfig, weights: Safetensors, index: number): OnnxModel {
  const graph = new OnnxGraph();
  const heads = config.num_attention_heads;
  const headSize = config.hidden_size / heads;
  const added = new Map<string, string>();

  const weight = (name: string): string =>
    memo(added, name, () => {
      const { values, shape } = weights.tensor(name);
      return graph.floats(values, shape);
    });

  const parameters = (name: string): string[] => [weight(`${name}.weight`), weight(`${name}.bias`)];
  const add = (left: string, right: string): string => graph.op("Add", [left, right]);
  const multiply = (left: string, right: string): string => graph.op("MatMul", [left, right]);
  const dense = (x: string, name: string): string => graph.op("Gemm", [x, ...parameters(name)], { transB: 1 });
  const normalise = (x: string, name: string): string =>
    graph.op("LayerNormalization", [x, ...parameters(`${name}.LayerNorm`)], {
      epsilon: { float: config.layer_norm_eps },
    });
  const firstToken = (x: string, axis: number): string =>
    graph.op("Slice", [x, graph.integers(0), graph.integers(1), graph.integers(axis)]);

  const states = graph.input("states", "float32");
  const reach = [graph.input("start", "int64"), graph.input("end", "int64")];
  const allOffsets = graph.op("Expand", [graph.input("offsets", "int32"), graph.integers(heads, 1, 1)]);
  const positions = normalise(weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder");
  // Three scores are summed, so the usual scale has a factor of three.
  const scale = graph.floats(Float32Array.of(1 / Math.sqrt(3 * headSize)), []);

  /** Disentangled attention: content to content, content to position, and position to content. */
  function attend(asking: string, x: string, offsets: string, name: string): string {
    const project = (input: string, part: string, perm: number[]): string => {
      const split = graph.op("Reshape", [dense(input, `${name}.${part}_proj`), graph.integers(-1, heads, headSize)]);
      return graph.op("Transpose", [split], { perm });
    };
    const queries = project(asking, "query", TOKENS_AS_ROWS);
    const keys = project(x, "key", TOKENS_AS_COLUMNS);
    // These two projections have only constant inputs, so the runtime computes them once, as it loads the graph.
    const positionKeys = graph.op("Slice", [project(positions, "key", TOKENS_AS_COLUMNS), ...reach, graph.integers(2)]);
    const positionQueries = graph.op("Slice", [
      project(positions, "query", TOKENS_AS_ROWS),
      ...reach,
      graph.integers(1),
    ]);

    const toPosition = graph.op("GatherElements", [multiply(queries, positionKeys), offsets], { axis: 2 });
    const fromPosition = graph.op("GatherElements", [multiply(positionQueries, keys), offsets], { axis: 1 });
    const scores = graph.op("Mul", [add(add(multiply(queries, keys), toPosition), fromPosition), scale]);
    const mixed = multiply(graph.op("Softmax", [scores]), project(x, "value", TOKENS_AS_ROWS));
    const joined = graph.op("Transpose", [mixed], { perm: TOKENS_AS_ROWS });
    return graph.op("Reshape", [joined, graph.integers(-1, config.hidden_size)]);
  }

  const x = index === 0 ? normalise(states, "deberta.embeddings") : states;
  const layer = `deberta.encoder.layer.${index}`;
  const residual = (input: string, skipped: string, name: string): string =>
    normalise(add(dense(input, `${layer}.${name}.dense`), skipped), `${layer}.${name}`);
  // The classifier reads only the first token, so the last layer computes no other.
  const isLast = index === config.num_hidden_layers - 1;
  const asking = isLast ? firstToken(x, 0) : x;
  const offsets = isLast ? firstToken(allOffsets, 1) : allOffsets;
  const attended = residual(attend(asking, x, offsets, `${layer}.attention.self`), asking, "attention.output");
  const result = residual(graph.op("Gelu", [dense(attended, `${layer}.intermediate.dense`)]), attended, "output");
  if (!isLast) return graph.finish(RESULT, result);
  const logits = dense(graph.op("Gelu", [dense(result, "pooler.dense")]), "classifier");
  return graph.finish(RESULT, graph.op("Softmax", [logits]));
}
