import { createRequire } from "node:module";
import type * as Onnx from "onnxruntime-web";
import type { OnnxModel } from "../deberta/onnx.ts";
import type { OnnxRuntime } from "./runtime.ts";

export interface SessionInputs {
  values: Float32Array | Int32Array | BigInt64Array;
  shape: number[];
}

export type OnnxSession = (feeds: Record<string, SessionInputs>) => Promise<Float32Array>;

async function libraryOf({ folder }: OnnxRuntime): Promise<Pick<typeof Onnx, "env" | "InferenceSession" | "Tensor">> {
  return folder ? createRequire(import.meta.url)(folder) : import("onnxruntime-web");
}

/** Loads an ONNX model, and gives a function from its inputs to the numbers of one output. */
export async function openSession(runtime: OnnxRuntime, model: OnnxModel, output: string): Promise<OnnxSession> {
  const library = await libraryOf(runtime);
  library.env.logLevel = "fatal";
  // Parallelism comes from the pool. The runtime's own threads spin while they wait, which is slow on a busy machine.
  library.env.wasm.numThreads = 1;
  const session = await library.InferenceSession.create(model.graph, {
    externalData: model.externalData,
    executionProviders: [runtime.folder ? "cpu" : "wasm"],
    intraOpNumThreads: 1,
    // Each of the judge's sessions would keep scratch space of its own, for the longest text that it has seen.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 4,
  });
  return async (feeds) => {
    const tensors = Object.entries(feeds).map(([name, { values, shape }]) => [name, new library.Tensor(values, shape)]);
    const numbers = (await session.run(Object.fromEntries(tensors), [output]))[output]?.data;
    if (!(numbers instanceof Float32Array)) throw new Error(`the model gave no ${output}`);
    return numbers;
  };
}

export function int64s(values: number[], shape: number[]): SessionInputs {
  return { values: BigInt64Array.from(values, BigInt), shape };
}
