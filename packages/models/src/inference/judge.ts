import { pathOf } from "../catalog.ts";
import { debertaConfig } from "../deberta/config.ts";
import { buildLayer, RESULT, WORD_EMBEDDINGS } from "../deberta/graph.ts";
import { relativePositions } from "../deberta/positions.ts";
import { Safetensors } from "../deberta/safetensors.ts";
import type { Infer, ModelPart, ModelSource } from "./messages.ts";
import { int64s, type OnnxSession, openSession } from "./session.ts";
import { loadTokenizer, readJson } from "./tokens.ts";

const LABELS = ["contradiction", "entailment", "neutral"] as const;

/** Each layer is its own session: loading copies the weights several times, so this keeps peak memory low. */
export async function loadJudge({ paths, runtime }: ModelSource, part: ModelPart): Promise<Infer> {
  const config = debertaConfig.parse(readJson(paths, "config.json"));
  const tokenize = part.index === 0 ? loadTokenizer(paths) : undefined;
  const weights = new Safetensors(pathOf(paths, "model.safetensors"));
  const firstLayerOf = (index: number): number => Math.floor((index * config.num_hidden_layers) / part.of);
  const layers: OnnxSession[] = [];
  for (let layer = firstLayerOf(part.index); layer < firstLayerOf(part.index + 1); layer++)
    layers.push(await openSession(runtime, buildLayer(config, weights, layer), RESULT));

  function through(layer: OnnxSession, states: Float32Array): Promise<Float32Array> {
    const length = states.length / config.hidden_size;
    const { start, end, offsets } = relativePositions(length, config);
    return layer({
      states: { values: states, shape: [length, config.hidden_size] },
      offsets: { values: offsets, shape: [1, length, length] },
      start: int64s([start], [1]),
      end: int64s([end], [1]),
    });
  }

  return async (items) => {
    const batch = items.map((item) =>
      item instanceof Float32Array ? item : weights.rows(WORD_EMBEDDINGS, tokenize?.(item) ?? []),
    );
    // Run the whole batch through a layer while its weights are in the CPU's cache. Pairs run singly, with no padding.
    for (const layer of layers) for (const [at, states] of batch.entries()) batch[at] = await through(layer, states);
    if (part.index < part.of - 1) return batch;
    return batch.map((probabilities) =>
      Float32Array.from(LABELS, (label) => probabilities[config.label2id[label]] ?? 0),
    );
  };
}
