import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";

interface Command {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

const { NODE_EXTRA_CA_CERTS: _, ...START_ENV } = process.env;
const READ_AT_START = /^(NODE_|UV_|LD_|LANG|LC_)/;

/** Whether a Node that is already running would behave as one started with these variables. */
export const suitsWarmProcess = (env: NodeJS.ProcessEnv): boolean =>
  Object.keys({ ...START_ENV, ...env }).every((name) => !READ_AT_START.test(name) || env[name] === START_ENV[name]);

/** A Node process that runs one command after another, at a third to a half of the cost of starting the binary. */
export class WarmProcess {
  readonly #channel = new MessageChannel();
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));

  constructor(bin: string, timeoutMs: number) {
    const port = this.#channel.port2;
    const workerData = { port, answered: this.#answered, bin, env: START_ENV, timeoutMs };
    new Worker(new URL("relay.mjs", import.meta.url), { workerData, transferList: [port], execArgv: [] }).unref();
  }

  run({ input = "", ...request }: Command) {
    const folder = mkdtempSync(join(tmpdir(), "fieldwork-streams-"));
    const file = (name: string) => join(folder, name);
    writeFileSync(file("stdin"), input);
    Atomics.store(this.#answered, 0, 0);
    this.#channel.port1.postMessage({ ...request, folder });
    Atomics.wait(this.#answered, 0, 0);
    const { status, signal, failure } = receiveMessageOnPort(this.#channel.port1)?.message ?? {};
    if (failure) throw new Error(`The warm process failed: ${failure}`);
    const [stdout, stderr] = [readFileSync(file("stdout"), "utf8"), readFileSync(file("stderr"), "utf8")];
    rmSync(folder, { recursive: true });
    return { status, signal, stdout, stderr };
  }
}
