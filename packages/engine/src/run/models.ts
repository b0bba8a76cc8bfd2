import { join, resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import type { Request, Results } from "@fieldwork/core/protocol";
import type { ModelEvent, Models } from "@fieldwork/models/models";
import type { Workspace } from "../workspace.ts";
import type { RunRecord } from "./record.ts";

export type Backend = "local" | "lexical";

export function chooseBackend({ store }: Workspace, asked: string | undefined): Backend {
  const name = asked || process.env.FIELDWORK_MODEL || store.config.model || "local";
  if (name === "local" || name === "lexical") return name;
  throw new FieldworkError("USAGE", `There is no model backend "${name}".`, {
    hint: "Set --model, FIELDWORK_MODEL or `model` in fieldwork.yaml to local or lexical.",
  });
}

/** A run's models. They load when first asked, and what answered and how often goes into the run's record. */
export class MeteredModels implements Models {
  readonly #record: RunRecord;
  readonly #open: () => Promise<Models>;
  #models: Promise<Models> | undefined;

  constructor(workspace: Workspace, backend: Backend, record: RunRecord, onEvent: (event: ModelEvent) => void) {
    const { repository, store, cwd } = workspace;
    const { env } = process;
    const configured = store.config.modelsDir && resolve(repository.root, store.config.modelsDir);
    const folder = env.FIELDWORK_MODELS_DIR ? resolve(cwd, env.FIELDWORK_MODELS_DIR) : configured;
    const cacheFile = join(repository.sharedDir, "model-answers.sqlite");
    this.#record = record;
    this.#open = async () =>
      (await import("@fieldwork/models/open")).openModels({ backend, folder, cacheFile, env, onEvent });
  }

  async embed(texts: string[]): ReturnType<Models["embed"]> {
    this.#record.usage.texts_embedded += texts.length;
    return this.#noted("embed", await (await this.#loaded()).embed(texts));
  }

  async judge(pairs: { a: string; b: string }[]): ReturnType<Models["judge"]> {
    this.#record.usage.pairs_judged += pairs.length;
    return this.#noted("judge", await (await this.#loaded()).judge(pairs));
  }

  async complete(_request: Request<"complete">): Promise<Results["complete"]> {
    throw new FieldworkError("MODEL_UNAVAILABLE", "This needs a completion model, which --model chooses.");
  }

  async close(): Promise<void> {
    await (await this.#models)?.close();
  }

  #loaded(): Promise<Models> {
    this.#models ??= this.#open();
    return this.#models;
  }

  #noted<Answer extends { model: string }>(ability: string, answer: Answer): Answer {
    const record = this.#record;
    record.models[ability] = answer.model;
    const backends = new Set(Object.values(record.models).map((model) => (model === "lexical" ? model : "local")));
    record.model = backends.size > 1 ? "local+lexical" : [...backends].join();
    return answer;
  }
}
