import type { Judgement } from "@fieldwork/core/protocol";

export type ModelEvent =
  | { type: "download"; model: string; received: number; total: number }
  /** An ability goes on as `lexical`, because its weights cannot be had. */
  | { type: "fallback"; ability: "embed" | "judge"; reason: string }
  /** The budget has run out, or the completion backend is down. Each is sent once; `notice` is for a person. */
  | { type: "budget" | "unavailable"; notice: string };

export interface ModelOptions {
  backend: "local" | "lexical";
  /** Holds the weights as `<folder>/<owner>/<model>/<file>`. When set, nothing is fetched. */
  folder?: string;
  /** Where answers are cached by content. Deleting it changes no answer. */
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  onEvent(event: ModelEvent): void;
}

/** Each ability loads on its first call, once. `model` names what answered: a hub id, or `lexical`. */
export interface Models {
  embed(texts: string[]): Promise<{ model: string; vectors: Float32Array[] }>;
  judge(pairs: { a: string; b: string }[]): Promise<{ model: string; judgements: Judgement[] }>;
  /** Stops downloads and inference at once. Calls still waiting are rejected. */
  close(): Promise<void>;
}
