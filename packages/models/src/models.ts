import type { Judgement } from "@fieldwork/core";

export type ModelEvent =
  | { type: "download"; model: string; received: number; total: number }
  /** How far work outside any run has come. */
  | { type: "progress"; message: string; done: number; total: number }
  /** An ability falls back to `lexical`, because its weights are unavailable. */
  | { type: "fallback"; ability: "embed" | "judge"; reason: string }
  /** The budget has run out, a backend or runtime is down, the agent is waited for, or much is about to be asked. */
  | { type: "budget" | "unavailable" | "agent" | "cost"; notice: string };

export interface ModelWork {
  ability: "embed" | "judge";
  runtime: string;
  computed: number;
}

export interface ModelOptions {
  backend: "local" | "lexical";
  /** Holds the weights as `<folder>/<owner>/<model>/<file>`. When set, nothing is fetched. */
  folder?: string;
  /** Where answers are cached by content. Deleting it changes no answer. */
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  /** Loads a model at the first call even if that call's answers are cached, so that no later one waits for it. */
  warm?: boolean;
  onEvent(event: ModelEvent): void;
  /** Called for each request to a local model, with the number of answers that had to be computed. */
  onWork?(work: ModelWork): void;
}

/** Each ability loads on its first call, once. `model` names what answered: a hub id, or `lexical`. */
export interface Models {
  embed(texts: string[]): Promise<{ model: string; vectors: Float32Array[] }>;
  judge(pairs: { a: string; b: string }[]): Promise<{ model: string; judgements: Judgement[] }>;
  /** Stops downloads and inference at once. Calls still waiting are rejected. */
  close(): Promise<void>;
}
