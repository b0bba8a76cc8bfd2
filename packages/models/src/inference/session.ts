import { env, InferenceSession, Tensor } from "onnxruntime-web";
import type { OnnxModel } from "../deberta/onnx.ts";

// Parallelism comes from the pool. The runtime's own threads spin while they wait, which is slow on a busy machine.
env.wasm.numThreads = 1;
env.logLevel = "fatal";

export type Feeds = Record<string, Tensor>;

/** Loads an ONNX model, and gives a function from its inputs to the numbers of one output. */
export async function openSession(
  { graph, externalData }: OnnxModel,
  output: string,
): Promise<(feeds: Feeds) => Promise<Float32Array>> {
  const session = await InferenceSession.create(graph, {
    externalData,
    executionProviders: ["wasm"],
    logSeverityLevel: 4,
  });
  return async (feeds) => {
    const numbers = (await session.run(feeds, [output]))[output]?.data;
    if (!(numbers instanceof Float32Array)) throw new Error(`the model gave no ${output}`);
    return numbers;
  };
}

export function int64Tensor(values: number[], shape: number[]): Tensor {
  return new Tensor("int64", BigInt64Array.from(values, BigInt), shape);
}
