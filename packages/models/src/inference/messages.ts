import type { Ability, ModelPaths } from "../catalog.ts";
import type { Runtime } from "./runtime.ts";

/** One text to embed, or the two texts of a pair to judge. */
export type Input = string[];

/** What a part of a model works on: texts if it is the first, or else what the part before it gave. */
export type Item = Input | Float32Array;

/** A model's last part gives unit vectors, or the probabilities of contradiction, entailment and neutral. */
export type Infer = (items: Item[]) => Promise<Float32Array[]>;

export interface ModelSource {
  ability: Ability;
  paths: ModelPaths;
  runtime: Runtime;
}

/** Which of a model's equal runs of layers, counted from 0. */
export interface Part {
  index: number;
  of: number;
}

export interface Job extends ModelSource {
  part: Part;
  inputs: Item[];
}

export type Reply = { answers: Float32Array[] } | { error: string };

export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new Error("an input was left without an answer");
  return answer;
}
