import type { Ability, ModelPaths } from "../catalog.ts";
import type { OnnxRuntime } from "./runtime.ts";

/** One text to embed, or the two texts of a pair to judge. */
export type ModelInput = string[];

/** The input of one part of a model: texts for the first part, and the previous part's output for the others. */
export type PartInput = ModelInput | Float32Array;

/** A model's last part gives unit vectors, or the probabilities of contradiction, entailment and neutral. */
export type Infer = (items: PartInput[]) => Promise<Float32Array[]>;

export interface ModelSource {
  ability: Ability;
  paths: ModelPaths;
  runtime: OnnxRuntime;
}

/** One of `of` equal slices of a model's layers, counted from 0. */
export interface ModelPart {
  index: number;
  of: number;
}

export interface InferenceJob extends ModelSource {
  part: ModelPart;
  inputs: PartInput[];
}

export type WorkerReply = { answers: Float32Array[] } | { error: string };

export function requireAnswer<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new Error("an input was left without an answer");
  return answer;
}
