// Loaded into the engine, it writes down each text or pair on its way to a model's thread, one a line.
import { appendFileSync } from "node:fs";
import { Worker } from "node:worker_threads";

const tap = new URL(import.meta.url).searchParams.get("tap");
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (job, ...rest) {
  if (job?.part?.index === 0) appendFileSync(tap, job.inputs.map((input) => `${JSON.stringify(input)}\n`).join(""));
  postMessage.call(this, job, ...rest);
};
