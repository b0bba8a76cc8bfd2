// Counts what jobs ask of the git remote and of Redis. Usage: tsx scripts/workers.ts [workers]
// The first limit is the ledger, the one ref that all push to: a burst of n jobs that each write a record costs n²/2 pushes.
// More than eight workers have not been run. Splitting the triad divides the judging, but not the search for candidates.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { argv, fs, path, sleep, tmpdir } from "zx";
import { BIN, output, scratchRepository } from "./project.ts";

const WORKERS = Number(argv._[0] ?? 8);
const PORT = "46390";
const FINDINGS = 10;
const FILES = {
  "fieldwork.yaml": "format: 1\n",
  "patterns/note/SKILL.md": "---\nname: note\ndescription: Write notes.\n---\n1. Write them.\n",
  "fields/invocables/writer.md": "---\nexecutable: [node, writer.mjs]\nsplit: true\n---\n",
  "writer.mjs": `const { invocable } = await import(process.env.FIELDWORK_CLIENT);
await invocable(async (client) => {
  for (let n = 0; n < ${FINDINGS}; n++)
    await client.apply({ chunks: [{ body: { text: client.dispatchId + n }, placements: [{ scope_id: "ops", type: "instance" }] }] });
});\n`,
  ...Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`fields/ops/${n}.md`, `Note ${n}.\n`])),
};

const [folder, own] = [tmpdir(), await scratchRepository()];
const [remote, trace] = [path.join(folder, "remote.git"), path.join(folder, "trace")];
const children: ChildProcess[] = [];
Object.assign(process.env, { FIELDWORK_MODEL: "lexical", FIELDWORK_QUEUE: `redis://127.0.0.1:${PORT}` });
const fieldwork = (...args: string[]): string => output(own, process.execPath, BIN, ...args);
const commands = (): number =>
  Number(/total_commands_processed:(\d+)/.exec(output(own, "redis-cli", "-p", PORT, "info", "stats"))?.[1]);

const stored = (): number => Number(output(remote, "git", "rev-list", "--objects", "--disk-usage", "--all"));

async function start(program: string, args: string[], ready: string, env = process.env): Promise<ChildProcess> {
  const child = spawn(program, args, { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (data) => String(data).includes(ready) && resolve(undefined));
    child.on("error", reject).on("exit", () => reject(new Error(`${program} ended.`)));
  });
  return child;
}

/** The workers are held until every job is queued, so that they all begin at once. */
async function count(label: string, workers: ChildProcess[], queue: () => void): Promise<void> {
  for (const worker of workers) worker.kill("SIGSTOP");
  const [before, bytes] = [commands(), stored()];
  queue();
  fs.writeFileSync(trace, "");
  for (const worker of workers) worker.kill("SIGCONT");
  while (output(remote, "git", "for-each-ref", "refs/heads/fieldwork/queue") !== "") await sleep(500);
  const lines = fs.readFileSync(trace, "utf8");
  const each = (pattern: RegExp): string => ((lines.match(pattern)?.length ?? 0) / WORKERS).toFixed(1);
  const ran = (command: string, more = ""): RegExp =>
    new RegExp(`"event":"start".*"argv":\\["git","${command}"${more}`, "g");
  console.log(
    `${label}, for each job: ${each(ran("ls-remote"))} listings, ${each(ran("fetch"))} fetches, ${each(ran("push"))} pushes`,
    `(${each(ran("push", ".*fieldwork/ledger"))} of the ledger), ${((stored() - bytes) / WORKERS / 1000).toFixed(1)} KB added to the remote,`,
    `${Math.round((commands() - before) / WORKERS)} Redis commands`,
  );
}

try {
  for (const [file, text] of Object.entries(FILES)) fs.outputFileSync(path.join(own, file), text);
  output(folder, "git", "init", "--bare", "-b", "main", remote);
  for (const line of ["add .", "commit -m Notes"]) output(own, "git", ...line.split(" "));
  output(own, "git", "remote", "add", "origin", remote);
  output(own, "git", "push", "origin", "main");
  await start("redis-server", ["--bind", "127.0.0.1", "--port", PORT, "--save", ""], "Ready to accept");
  const workers: ChildProcess[] = [];
  while (workers.length < WORKERS)
    workers.push(
      await start(process.execPath, [BIN, "-C", own, "worker"], "takes jobs", {
        ...process.env,
        GIT_TRACE2_EVENT: trace,
      }),
    );
  const queued = ["--field", "ops", "--queue", "--detach"];
  await count(`One run in ${WORKERS} parts`, workers, () =>
    fieldwork("run", "writer", "--parts", String(WORKERS), ...queued),
  );
  await count(`${WORKERS} runs of \`do\`, each with a ledger record`, workers, () => {
    for (const _ of workers) fieldwork("do", "Write", "--pattern", "note", "--with", "writer", ...queued);
  });
  const sizes = output(own, "ps", "-o", "rss=", "-p", workers.map(({ pid }) => pid).join());
  console.log(
    `The largest worker holds ${Math.round(Math.max(...sizes.trim().split(/\s+/).map(Number)) / 1024)} MB, without models`,
  );
} finally {
  await Promise.all(children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  for (const each of [folder, own]) fs.rmSync(each, { recursive: true, force: true, maxRetries: 5 });
}
