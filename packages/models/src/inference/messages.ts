import type { Ability, ModelPaths } from "../catalog.ts";

/** One text to embed, or the two texts of a pair to judge. */
export type Input = string[];

/** Gives a unit vector, or the probabilities of contradiction, entailment and neutral, in that order. */
export type Infer = (input: Input) => Promise<Float32Array>;

export interface ModelSource {
  ability: Ability;
  paths: ModelPaths;
}

export interface Job extends ModelSource {
  inputs: Input[];
}

export type Reply = { answers: Float32Array[] } | { error: string };

export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new Error("an input was left without an answer");
  return answer;
}
