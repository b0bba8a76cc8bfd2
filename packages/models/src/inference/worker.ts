import { parentPort } from "node:worker_threads";
import { messageOf } from "@fieldwork/core/errors";
import { loadEmbedder } from "./embedder.ts";
import { loadJudge } from "./judge.ts";
import type { Infer, Job, Reply } from "./messages.ts";

const LOADERS = { embed: loadEmbedder, judge: loadJudge };
const loaded = new Map<string, Infer>();

async function work(job: Job): Promise<Reply> {
  try {
    const key = `${job.ability} ${job.runtime.name}`;
    const infer = loaded.get(key) ?? (await LOADERS[job.ability](job, job.part));
    loaded.set(key, infer);
    return { answers: await infer(job.inputs) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await work(job)));
