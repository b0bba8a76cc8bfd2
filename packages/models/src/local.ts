import { setMaxListeners } from "node:events";
import { cpus } from "node:os";
import { messageOf } from "@fieldwork/core";
import { contentKey, ModelCache } from "./cache.ts";
import type { Ability, Catalog, ModelPaths } from "./catalog.ts";
import { findInFolder, findOrFetch } from "./hub/weights.ts";
import { type ModelInput, type ModelSource, requireAnswer } from "./inference/messages.ts";
import { ThreadPool } from "./inference/pool.ts";
import { findRuntime, nativeFailure, WASM } from "./inference/runtime.ts";
import type { ModelOptions } from "./models.ts";

/** Raise this whenever the same weights and text would give another answer, so that old answers are not served. */
const ANSWER_VERSION = 1;

/** Far more than a model reads. Cutting here bounds the cost of hashing, copying and tokenising a huge text. */
const MAX_CHARS = 4096;

const TRIAL = ["The door is open.", "The door is shut."];

export interface LoadedModel {
  id: string;
  answer(inputs: ModelInput[]): Promise<Float32Array[]>;
}

/** Finds the weights, and answers from the cache, from work in flight, or from the workers, in that order. */
export class LocalBackend {
  private readonly closing = new AbortController();
  private readonly pool = new ThreadPool();
  private readonly inFlight = new Map<string, Promise<Float32Array>>();
  private readonly cache: ModelCache;
  private readonly searches: Promise<ModelPaths>[] = [];

  constructor(
    readonly options: ModelOptions,
    readonly catalog: Catalog,
  ) {
    this.cache = new ModelCache(options.cacheFile);
    setMaxListeners(0, this.closing.signal);
  }

  async load(ability: Ability): Promise<LoadedModel> {
    const [model, { folder }] = [this.catalog[ability], this.options];
    const settings = { ...this.options, cache: this.cache, signal: this.closing.signal };
    const search = folder === undefined ? findOrFetch(model, settings) : findInFolder(model, folder, settings);
    this.searches.push(search);
    const paths = await search;
    const runtime = findRuntime(this.options.env);
    return this.loadWithTrial({ ability, paths, runtime })
      .catch((cause: unknown) => {
        if (runtime === WASM || this.closing.signal.aborted) throw cause;
        this.options.onEvent({ type: "unavailable", notice: nativeFailure(runtime, cause) });
        return this.loadWithTrial({ ability, paths, runtime: WASM });
      })
      .catch((cause: unknown) => {
        throw new Error(`${model.id} failed to load: ${messageOf(cause)}`, { cause });
      });
  }

  async close(reason: unknown): Promise<void> {
    this.closing.abort(reason);
    await Promise.all([this.pool.close(reason), Promise.allSettled(this.searches)]);
    this.cache.close();
  }

  /**
   * Does a trial run, so that a model that cannot work falls back before it has given any answer. A passed trial is
   * cached for this machine, so a run whose answers are all cached loads no model.
   */
  private async loadWithTrial(source: ModelSource): Promise<LoadedModel> {
    const { id, files } = this.catalog[source.ability];
    const key = contentKey("trial", ANSWER_VERSION, files, source.runtime, process.arch, cpus()[0]?.model);
    const passed = this.options.warm ? undefined : this.cache.get(key);
    const trial =
      passed ?? (await this.remember(key, requireAnswer(this.pool.run(source, new Map([[key, TRIAL]])).get(key))));
    // Its answer also tells apart runtimes and processors that round differently, whose answers must not be mixed.
    const identity = contentKey(ANSWER_VERSION, id, files, source.runtime.name, trial);
    return { id, answer: (inputs) => this.answer(source, identity, inputs) };
  }

  private answer(source: ModelSource, identity: string, inputs: ModelInput[]): Promise<Float32Array[]> {
    this.closing.signal.throwIfAborted();
    const missing = new Map<string, ModelInput>();
    const known = new Map<string, Float32Array | Promise<Float32Array>>();
    const keys = inputs.map((whole) => {
      const input = whole.map((text) => text.trimStart().slice(0, MAX_CHARS));
      const key = contentKey(identity, input);
      const answer = this.inFlight.get(key) ?? this.cache.get(key);
      if (answer) known.set(key, answer);
      else missing.set(key, input);
      return key;
    });
    this.options.onWork?.({ ability: source.ability, runtime: source.runtime.name, computed: missing.size });
    for (const [key, computing] of this.pool.run(source, missing)) {
      const answer = this.remember(key, computing);
      this.inFlight.set(key, answer);
      known.set(key, answer);
    }
    // Each caller gets its own copy, because several may be waiting for one answer.
    return Promise.all(keys.map(async (key) => (await requireAnswer(known.get(key))).slice()));
  }

  /** Saves each answer as it comes, so that an interrupted run keeps its work. */
  private async remember(key: string, computing: Promise<Float32Array>): Promise<Float32Array> {
    try {
      const answer = await computing;
      this.cache.set(key, answer);
      return answer;
    } finally {
      this.inFlight.delete(key);
    }
  }
}
