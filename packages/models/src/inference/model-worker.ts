import { parentPort } from "node:worker_threads";
import { messageOf } from "@fieldwork/core";
import { loadEmbedder } from "./embedder.ts";
import { loadJudge } from "./judge.ts";
import type { Infer, InferenceJob, WorkerReply } from "./messages.ts";

const LOADERS = { embed: loadEmbedder, judge: loadJudge };
const loaded = new Map<string, Infer>();

async function work(job: InferenceJob): Promise<WorkerReply> {
  try {
    const key = `${job.ability} ${job.runtime.name}`;
    const infer = loaded.get(key) ?? (await LOADERS[job.ability](job, job.part));
    loaded.set(key, infer);
    return { answers: await infer(job.inputs) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

parentPort?.on("message", async (job: InferenceJob) => parentPort?.postMessage(await work(job)));
