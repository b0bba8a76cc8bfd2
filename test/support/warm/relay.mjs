// A thread that passes requests to the warm process, so that the test's own thread can block until the answer.
import { fork } from "node:child_process";
import { workerData } from "node:worker_threads";

const { port, answered, bin, env, timeoutMs } = workerData;
// Optimising never pays in commands this short, and each git is forked sooner from a small heap.
const execArgv = ["--expose-gc", "--no-opt", "--single-threaded-gc", "--max-semi-space-size=2"];
let child;
let timer;

function answer(ending) {
  if (!timer) return;
  timer = void clearTimeout(timer);
  port.postMessage(ending);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function start() {
  const stdio = ["ignore", "ignore", "ignore", "ipc"];
  return fork(new URL("process.mjs", import.meta.url), [bin], { env, execArgv, stdio })
    .on("message", answer)
    .on("error", ({ message }) => answer({ failure: message }))
    .on("exit", (status, signal) => {
      child = undefined;
      answer({ status, signal });
    });
}

port.on("message", (request) => {
  child ??= start();
  timer = setTimeout(() => child?.kill("SIGKILL"), timeoutMs);
  child.send(request);
});
