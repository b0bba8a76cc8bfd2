import { parentPort } from "node:worker_threads";
import { messageOf } from "@fieldwork/core/errors";
import type { Ability } from "../catalog.ts";
import { loadEmbedder } from "./embedder.ts";
import { loadJudge } from "./judge.ts";
import type { Infer, Job, Reply } from "./messages.ts";

const LOADERS = { embed: loadEmbedder, judge: loadJudge };
const loaded: Partial<Record<Ability, Infer>> = {};

async function work({ ability, paths, inputs }: Job): Promise<Reply> {
  try {
    loaded[ability] ??= await LOADERS[ability](paths);
    const answers: Float32Array[] = [];
    // One input a run: padding and dynamic quantisation would make an answer depend on the rest of its batch.
    for (const input of inputs) answers.push(await loaded[ability](input));
    return { answers };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await work(job)));
