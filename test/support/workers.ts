import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext } from "vitest";
import { type Sandbox, scratch } from "./sandbox.ts";
import { team } from "./team.ts";

/** It has punctuation that a URL must encode, and no shape that the credential wire would know. */
export const PASSWORD = "open/sesame";

export const until = (what: () => unknown): Promise<void> =>
  expect.poll(what, { timeout: 100_000, interval: 100 }).toBeTruthy();

/** A redis-server of this test's own on loopback. It saves nothing, so a restart empties it. */
export async function startRedis({ skip }: Pick<TestContext, "skip">) {
  const isThere = spawnSync("redis-server", ["--version"]).status === 0;
  skip(!isThere && !process.env.FIELDWORK_REQUIRE_TOOLS, "redis-server is not installed");
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await once(probe.close(), "close");
  let server: ChildProcess;
  const start = async () => {
    const settings = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", PASSWORD];
    server = spawn("redis-server", settings, { cwd: scratch() });
    let log = "";
    server.stdout.on("data", (data) => {
      log += data;
    });
    await until(() => log.includes("Ready to accept"));
  };
  const stop = async () => void (server.kill("SIGKILL") && (await once(server, "exit")));
  onTestFinished(stop);
  await start();
  const cli = (...words: string[]) =>
    expect(
      spawnSync("redis-cli", ["-h", "127.0.0.1", "-p", String(port), "-a", PASSWORD, ...words], { encoding: "utf8" })
        .stdout,
    ).toBe("OK\n");
  return { cli, url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`, start, stop };
}

export async function startWorker(clone: Sandbox, ...options: string[]) {
  const { child, ended } = clone.start("--json", "worker", ...options);
  let printed = "";
  child.stdout.on("data", (data) => {
    printed += data;
  });
  const told = (type: string) =>
    printed
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((event) => event.type === type);
  await Promise.race([until(() => told("ready").length), ended.then((end) => expect.fail(JSON.stringify(end)))]);
  const stop = () => {
    child.kill("SIGTERM");
    return ended;
  };
  return { clone, child, ended, told, stop, id: told("ready")[0].worker };
}

/** A person's clone, a bare remote and a Redis. Each worker gets a clone of its own. */
export async function site(context: Pick<TestContext, "skip">, prepare: (ann: Sandbox) => unknown = () => undefined) {
  const redis = await startRedis(context);
  const { ann, remote } = team();
  prepare(ann);
  ann.git("push", "-q", "origin", "main");
  const worker = (...options: string[]) => startWorker(remote.clone(), "--queue", redis.url, ...options);
  const queued = () => remote.git("for-each-ref", "--format=%(refname:lstrip=5)", "refs/heads/fieldwork/queue");
  return { redis, ann, remote, worker, queued, queue: ["--queue", redis.url] };
}

/** An invocable that writes one note on each chunk of its part, and then waits while the test holds that part. */
export function summariser() {
  const folder = scratch();
  const [log, gate] = [join(folder, "log"), (part: number) => join(folder, `hold-${part}`)];
  const script = `const { part = { number: 1 } } = (await ask("scope", { scopes: [dispatch], limit: 0 })).result.scope[0].body;
    for (const { id } of (await ask("scope", { scopes: ["ops"] })).result.chunks.items)
      if (!(id < part.from) && !(id >= part.before))
        await apply({ body: { text: "On " + id }, placements: [{ scope_id: "ops", type: "instance" }] });
    fs.appendFileSync(${JSON.stringify(log)}, part.number + "\\n");
    process.stdin.on("end", () => process.exit());
    while (fs.existsSync(${JSON.stringify(folder)} + "/hold-" + part.number)) await sleep(50);`;
  return {
    add: (ann: Sandbox) =>
      ann.write({ "fields/ops/logs.md": "Logs rotate.\n" }).invocable("summarise", script, "split: true"),
    hold: (part: number) => writeFileSync(gate(part), ""),
    release: (part: number) => rmSync(gate(part)),
    /** The parts that have been worked on, once for each time. */
    attempts: () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(Boolean).sort() : []),
  };
}

export const addedBy = (ann: Sandbox, run: string): string[] =>
  ann
    .json("review", run)
    .findings.flatMap(({ diff }) => diff.chunks.added.map(({ body }) => body.text.trim()))
    .sort();
