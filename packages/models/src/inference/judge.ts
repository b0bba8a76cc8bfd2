import { Tensor } from "onnxruntime-web";
import { type ModelPaths, pathOf } from "../catalog.ts";
import { debertaConfig } from "../deberta/config.ts";
import { buildClassifier, WORD_EMBEDDINGS } from "../deberta/graph.ts";
import { relativePositions } from "../deberta/positions.ts";
import { Safetensors } from "../deberta/safetensors.ts";
import type { Infer } from "./messages.ts";
import { int64Tensor, openSession } from "./session.ts";
import { loadTokenizer, readJson } from "./tokens.ts";

const LABELS = ["contradiction", "entailment", "neutral"] as const;

export async function loadJudge(paths: ModelPaths): Promise<Infer> {
  const config = debertaConfig.parse(readJson(paths, "config.json"));
  const tokenize = loadTokenizer(paths);
  const weights = new Safetensors(pathOf(paths, "model.safetensors"));
  const run = await openSession(buildClassifier(config, weights), "probabilities");
  return async (input) => {
    const ids = tokenize(input);
    const { start, end, offsets } = relativePositions(ids.length, config);
    const probabilities = await run({
      words: new Tensor("float32", weights.rows(WORD_EMBEDDINGS, ids), [ids.length, config.hidden_size]),
      offsets: new Tensor("int32", offsets, [1, ids.length, ids.length]),
      start: int64Tensor([start], [1]),
      end: int64Tensor([end], [1]),
    });
    return Float32Array.from(LABELS, (label) => probabilities[config.label2id[label]] ?? 0);
  };
}
