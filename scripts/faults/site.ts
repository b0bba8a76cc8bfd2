import { execFile, type PromiseWithChild } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { BIN } from "../project.ts";
import { Subject } from "./subject.ts";

export interface Write {
  token: string;
  /** The commit that acknowledged it. A watcher names none. */
  commit?: string;
  /** Where it was promised to be. */
  place: "run" | "branch";
}

/** A run that is there to be accepted. */
export interface Proposal {
  run: string;
  /** The tokens that accepting it brings. */
  tokens: string[];
  /** An uncommitted note that the run read, which makes accepting it a replay. */
  draft?: string;
  isAccepted?: boolean;
}

/** One repository under test, and all that the product has promised in it. */
export class Site {
  readonly dir: string;
  /** The campaign's own programs and settings. */
  readonly tools: string;
  /** Files of the campaign's about this repository, on a disk that is never filled. */
  readonly notes: string;
  proposals: Proposal[] = [];
  /** The notes that the user has written by hand, each with its text. */
  readonly drafts = new Map<string, string>();
  isFull = false;
  readonly #env: NodeJS.ProcessEnv;
  #names = 0;

  constructor(dir: string, notes: string, tools: string) {
    this.dir = dir;
    this.notes = notes;
    this.tools = tools;
    mkdirSync(notes, { recursive: true });
    appendFileSync(this.acks, "");
    const outer = Object.entries(process.env).filter(([name]) => !/^(?:GIT_|FIELDWORK_|NODE_OPTIONS)/.test(name));
    this.#env = {
      ...Object.fromEntries(outer),
      GIT_CONFIG_GLOBAL: join(tools, "gitconfig"),
      GIT_CONFIG_NOSYSTEM: "1",
      FIELDWORK_MODEL: "lexical",
      TMPDIR: notes,
    };
  }

  get acks(): string {
    return join(this.notes, "acknowledged");
  }

  /** A word that has not been used here. */
  fresh(kind: string): string {
    return `${kind}-${++this.#names}`;
  }

  acknowledge({ token, commit = "-", place }: Write): void {
    appendFileSync(this.acks, `${token} ${commit} ${place}\n`);
  }

  acknowledged(): Write[] {
    return [...readFileSync(this.acks, "utf8").matchAll(/^(\S+) (\S+)(?: (\S+))?$/gm)].map(
      ([, token = "", commit, place]) => ({
        token,
        commit: commit === "-" ? undefined : commit,
        place: place === "branch" ? place : "run",
      }),
    );
  }

  path(file: string): string {
    return join(this.dir, file);
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }

  write(file: string, content: string): void {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content);
  }

  /** Starts git, which must succeed. It resolves to both of its outputs. */
  startGit(...args: string[]): PromiseWithChild<{ stdout: string; stderr: string }> {
    return promisify(execFile)("git", args, { cwd: this.dir, env: this.#env, maxBuffer: Infinity });
  }

  async git(...args: string[]): Promise<string[]> {
    return (await this.startGit(...args)).stdout.split("\n").filter(Boolean);
  }

  /** With `probed`, it stops at each named step. */
  start(args: readonly string[], env: NodeJS.ProcessEnv = {}, probed = false): Subject {
    const probe = probed ? ["--require", join(this.tools, "probe.cjs")] : [];
    return new Subject([...probe, BIN, "--json", ...args], this.dir, { ...this.#env, ...env });
  }

  /** Runs a command that nothing disturbs, and so must succeed. */
  async succeed(args: readonly string[], env?: NodeJS.ProcessEnv): Promise<string> {
    const subject = this.start(args, env);
    await subject.ended;
    if (subject.child.exitCode === 0) return subject.stdout;
    throw new Error(`fieldwork ${args.join(" ")} failed: ${subject.stdout}${subject.stderr}`);
  }
}
