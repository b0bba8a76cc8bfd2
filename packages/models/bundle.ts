import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const { resolve } = createRequire(import.meta.url);

/** The worker's entry for tsdown. `src/inference/thread.ts` starts it by this name, from its own folder. */
export const entry: Record<string, string> = {
  "model-worker": fileURLToPath(new URL("./dist/inference/model-worker.js", import.meta.url)),
};

/** ONNX Runtime loads these two from beside its own code. Node needs no other part of its 150 MB. */
export const copy: string[] = ["mjs", "wasm"].map((type) => resolve(`onnxruntime-web/ort-wasm-simd-threaded.${type}`));
