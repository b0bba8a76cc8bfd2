import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { suitsWarmProcess, WarmProcess } from "./warm/run.ts";

export const PROJECT = resolve(import.meta.dirname, "../..");
export const BIN = process.env.FIELDWORK_BIN ?? join(PROJECT, "packages/cli/dist/fieldwork.cjs");

const TIMEOUT_MS = 300_000;
let warm: WarmProcess | undefined;

type Files = Record<string, string | Uint8Array>;

export interface Ended {
  status: number | null;
  stdout: string;
  stderr: string;
}

export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fieldwork-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A folder in which real git and the built binary run, away from the developer's own git settings. */
export class Sandbox {
  dir: string;
  env: NodeJS.ProcessEnv;
  /** Starts the binary for every command, where a test depends on a process ending, or on its id. */
  cold = process.env.TEST_COLD === "1";

  constructor(dir: string, env: NodeJS.ProcessEnv = {}) {
    const settings = join(scratch(), "gitconfig");
    // A background gc would make a concurrent fsck report missing objects.
    writeFileSync(
      settings,
      "[user]\nname = Tester\nemail = tester@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[init]\ndefaultBranch = main\n",
    );
    const outer = Object.entries(process.env).filter(
      ([name]) => !/^(GIT_(?!SSL)|FIELDWORK_(?!RUNTIME$)|EMAIL$)/.test(name),
    );
    this.dir = dir;
    this.env = {
      ...Object.fromEntries(outer),
      GIT_CONFIG_GLOBAL: settings,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TEST_FSYNC: "0",
      FIELDWORK_MODEL: "lexical",
      ...env,
    };
  }

  path(file: string): string {
    return join(this.dir, file);
  }

  write(files: Files): this {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
    return this;
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  exists(file: string): boolean {
    return existsSync(this.path(file));
  }

  delete(file: string): this {
    rmSync(this.path(file), { recursive: true });
    return this;
  }

  /**
   * Behind a proxy, Node parses every extra certificate at each start, which more than doubles an empty one. The
   * binary needs them only to fetch weights, whether it is started by a test or by a git hook.
   */
  #envFor(program: string, args: string[]): NodeJS.ProcessEnv {
    const { NODE_EXTRA_CA_CERTS: certificates, ...rest } = this.env;
    const isOurs = program === "git" || args[0] === BIN;
    return isOurs && !this.#mayLoadModels(args) && certificates === process.env.NODE_EXTRA_CA_CERTS ? rest : this.env;
  }

  #mayLoadModels(args: string[]): boolean {
    return this.env.FIELDWORK_MODEL !== "lexical" || args.some((arg) => arg.startsWith("--model"));
  }

  exec(program: string, args: string[], input?: string | Uint8Array): Ended {
    const options = { cwd: this.dir, env: this.#envFor(program, args), input };
    const isCommand = program === process.execPath && args[0] === BIN;
    if (isCommand && !this.cold && !this.#mayLoadModels(args) && suitsWarmProcess(options.env)) {
      warm ??= new WarmProcess(BIN, TIMEOUT_MS);
      return warm.run({ ...options, args: args.slice(1) });
    }
    return spawnSync(program, args, { ...options, encoding: "utf8", maxBuffer: Infinity, timeout: TIMEOUT_MS });
  }

  /** Runs git, which must succeed. */
  git(...args: string[]): string {
    const { status, stdout, stderr } = this.exec("git", args);
    expect(status, `git ${args.join(" ")}: ${stdout}${stderr}`).toBe(0);
    return stdout.trim();
  }

  /** Writes files, and commits everything in the folder. */
  commit(files: Files = {}, message = "Edit by hand"): this {
    this.write(files).git("add", "-A", ".");
    this.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message);
    return this;
  }

  /** Runs the binary, however it ends. */
  run(...args: string[]): Ended {
    return this.exec(process.execPath, [BIN, ...args]);
  }

  /** Runs the binary with --json, and expects this exit code. */
  exits(code: number, ...args: string[]) {
    const { status, stdout, stderr } = this.run("--json", ...args);
    expect(status, `fieldwork ${args.join(" ")}: ${stdout.slice(0, 2000)}${stderr}`).toBe(code);
    return JSON.parse(stdout);
  }

  json(...args: string[]) {
    return this.exits(0, ...args);
  }

  /** Starts the binary in a process group of its own, as a shell would. */
  start(...args: string[]): { child: ChildProcess; ended: Promise<Ended> } {
    const env = this.#envFor(process.execPath, [BIN, ...args]);
    const child = spawn(process.execPath, [BIN, ...args], { cwd: this.dir, env, detached: true });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].on("data", (data) => {
        output[name] += data;
      });
    }
    onTestFinished(() => void child.kill("SIGKILL"));
    return { child, ended: new Promise((done) => child.on("close", (status) => done({ status, ...output }))) };
  }

  /** The ids in a scope. */
  ids(...args: string[]): string[] {
    return this.json("scope", ...args).chunks.items.map(({ id }) => id);
  }

  /**
   * Commits a scripted invocable. `script` is the body of an async function with `ask(op, args)`, which resolves to the
   * whole reply, `apply(...chunks)`, `dispatch`, `sleep(ms)`, `fs`, and `report(value)` for `reportOf`.
   */
  invocable(name: string, script: string, keys = ""): this {
    const reportFile = JSON.stringify(this.#reportFile(name));
    return this.commit({
      [`fields/invocables/${name}.md`]: `---\nexecutable: [node, scripts/${name}.mjs]\n${keys && `${keys}\n`}---\n`,
      [`scripts/${name}.mjs`]: `${PRELUDE}\nconst report = (value) => fs.writeFileSync(${reportFile}, JSON.stringify(value));\n${script}\nprocess.stdin.destroy();\n`,
    });
  }

  reportOf(name: string) {
    return JSON.parse(readFileSync(this.#reportFile(name), "utf8"));
  }

  /** Makes a run that applies each of these chunks as a finding of its own, and returns the run's id. */
  propose(field: string, ...chunks: object[]): string {
    writeFileSync(this.#reportFile("findings"), JSON.stringify(chunks));
    if (!this.exists("fields/invocables/proposer.md")) throw new Error("Call withProposer first.");
    return this.json("run", "proposer", "--field", field).run.id;
  }

  withProposer(): this {
    const findings = JSON.stringify(this.#reportFile("findings"));
    const script = `for (const chunk of JSON.parse(fs.readFileSync(${findings}, "utf8"))) {
      const { error } = await apply(chunk);
      if (error) throw new Error(error.message);
    }`;
    return this.invocable("proposer", script);
  }

  /** Expects each merge on a branch to hold exactly what git's own merge of its parents would. */
  expectPlainMerges(branch: string): void {
    for (const merge of this.git("rev-list", "--merges", branch).split("\n")) {
      expect(this.git("merge-tree", "--write-tree", `${merge}^1`, `${merge}^2`)).toBe(
        this.git("rev-parse", `${merge}^{tree}`),
      );
    }
  }

  /** Everything of the user's that a command must leave alone. */
  checkout() {
    const index = resolve(this.dir, this.git("rev-parse", "--git-path", "index"));
    return {
      index: existsSync(index) ? readFileSync(index, "base64") : null,
      head: this.exec("git", ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).stdout,
      status: this.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all"),
      stash: this.git("stash", "list"),
    };
  }

  /** Puts the binary on PATH, as installing it does. */
  installed(): this {
    const folder = scratch();
    symlinkSync(BIN, join(folder, "fieldwork"));
    this.env.PATH = `${folder}:${this.env.PATH}`;
    return this;
  }

  /** The same environment in another folder. */
  at(dir: string): Sandbox {
    const other = new Sandbox(resolve(this.dir, dir), this.env);
    other.#reports = this.#reports;
    other.cold = this.cold;
    return other;
  }

  clone(...options: string[]): Sandbox {
    const dir = join(scratch(), "clone");
    this.git("clone", "-q", ...options, `file://${this.dir}`, dir);
    return this.at(dir);
  }

  #reports = scratch();

  #reportFile(name: string): string {
    return join(this.#reports, `${name}.json`);
  }
}

const PRELUDE = `import fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
const dispatch = process.argv.at(-1);
const waiting = new Map();
let last = 0;
createInterface({ input: process.stdin }).on("line", (line) => {
  const reply = JSON.parse(line);
  waiting.get(reply.id)?.(reply);
});
const ask = (op, args) => new Promise((resolve) => {
  waiting.set(++last, resolve);
  console.log(JSON.stringify({ id: last, op, ...args }));
});
const apply = (...chunks) => ask("apply", { declaration: { chunks } });`;

/** An empty git repository, on a path with a space in it. */
export function repository(...options: string[]): Sandbox {
  const dir = join(scratch(), "my repo");
  mkdirSync(dir);
  const sandbox = new Sandbox(dir);
  sandbox.git("init", "-q", ...options);
  return sandbox;
}

/** A repository with a workspace and these files, all committed. */
export function workspace(files: Files = {}): Sandbox {
  return repository().commit({ "fieldwork.yaml": "format: 1\n", ...files });
}

/** Gives the code that runs in the test's own process the sandbox's git settings. */
export function adopt(sandbox: Sandbox): Sandbox {
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(sandbox.env)]))
    if (process.env[name] !== sandbox.env[name]) vi.stubEnv(name, sandbox.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
  return sandbox;
}

export const note = (text: string, scope: string) => ({
  body: { text },
  placements: [{ scope_id: scope, type: "instance" }],
});

export const relation = (id: string, scope_id: string, kind: string, details: object = {}) => ({
  id,
  placements: [{ scope_id, type: "relates", kind, why: `${id} and ${scope_id} belong together.`, ...details }],
});
