import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { FieldworkError } from "@fieldwork/core";
import type { Identity } from "../checkout/commit.ts";
import { reached } from "../fault-points.ts";
import type { Blob } from "../objects.ts";
import { DURABLE, deletionsOf, updateRefs } from "../refs/refs.ts";
import type { Repository } from "../repository.ts";
import { isCollectedDuring, packAgainstPruning } from "./gc.ts";

export const STAGING = "refs/fieldwork/staging";

export const FIELDWORK_IDENTITY: Identity = { name: "Fieldwork", email: "engine@fieldwork.invalid" };

export interface ImportedCommit {
  /** The number by which later commits of the same stream name this one. */
  mark: number;
  /** Commits of one lane share a staging ref, and git keeps that ref's tree in memory. */
  lane: string;
  /** Marks or commit ids. The tree starts as the first parent's. */
  parents: (number | string)[];
  author: Identity;
  /** Seconds since 1970. With it the same commit always gets the same id. */
  time: number;
  message: string;
  /** By workspace path: text, a blob that git has, or null to remove the file. */
  files: [string, string | Blob | null][];
}

/**
 * One `git fast-import` process. It only ever moves staging refs of its own, because it reports success even when
 * it loses a race for a ref. Real branches are moved afterwards, by compare-and-swap.
 */
export class Importer {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #staging: string;
  readonly #waiting: { resolve(line: string): void; reject(error: Error): void }[] = [];
  #failure: FieldworkError | undefined;
  readonly #ended: Promise<void>;

  constructor(
    private readonly repository: Repository,
    owner: string,
  ) {
    this.#staging = `${STAGING}/${owner}/${randomUUID()}`;
    // The owner's name shows in the list of processes, and tells others which locks this git may hold.
    const settings = [...DURABLE, "-c", "pack.compression=1", "-c", `fieldwork.owner=${owner}`];
    // It would otherwise take two spellings for one path, and so lose a rename that changes only case.
    settings.push("-c", "core.ignoreCase=false");
    this.#child = repository.git.spawn([...settings, "fast-import", "--quiet", "--active-branches=64"], {
      detached: true,
    });
    let stderr = "";
    this.#child.stderr.on("data", (data) => {
      stderr += data;
    });
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#waiting.shift()?.resolve(line));
    this.#ended = new Promise((resolve) => {
      const end = (reason: unknown): void => {
        this.#failure = new FieldworkError("GIT_FAILED", `git fast-import stopped: ${stderr.trim() || reason}`);
        for (const waiter of this.#waiting.splice(0)) waiter.reject(this.#failure);
        resolve();
      };
      this.#child.on("error", end).on("close", (status, signal) => end(signal ?? `exit code ${status}`));
    });
  }

  /** Resolves to the commit's id. Other processes can read it only after the next checkpoint. */
  commit({ mark, lane, parents, author, time, message, files }: ImportedCommit): Promise<string> {
    const person = ({ name, email }: Identity): string =>
      `${name.replace(/[<>\n]/g, "")} <${email.replace(/[<>\n]/g, "")}> ${time} +0000`;
    let command = `commit ${this.#staging}/${lane}\nmark :${mark}\nauthor ${person(author)}\ncommitter ${person(FIELDWORK_IDENTITY)}\n${data(message)}`;
    for (const [rank, parent] of parents.entries()) {
      command += `${rank === 0 ? "from" : "merge"} ${typeof parent === "number" ? `:${parent}` : parent}\n`;
    }
    for (const [path, content] of files) {
      const quoted = quotePath(this.repository.toGit(path));
      if (content === null) command += `D ${quoted}\n`;
      else if (typeof content === "string") command += `M 100644 inline ${quoted}\n${data(content)}`;
      else command += `M ${content.mode} ${content.id} ${quoted}\n`;
    }
    return this.#ask(`${command}\nget-mark :${mark}\n`);
  }

  /** Resolves when every commit so far is on disk, and held by a staging ref against garbage collection. */
  async checkpoint(): Promise<void> {
    await this.#ask("checkpoint\nprogress saved\n");
  }

  close(): Promise<void> {
    this.#child.stdin.end();
    return this.#ended;
  }

  #ask(command: string): Promise<string> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#child.stdin.write(command);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }
}

function data(content: string): string {
  return `data ${Buffer.byteLength(content)}\n${content}\n`;
}

/** fast-import accepts paths that no checkout could hold, so they are refused here. */
export function requireSafePath(path: string): void {
  if (path.split("/").some((segment) => /^(?:\.{0,2}|\.git)$/i.test(segment)) || path.includes("\0")) {
    throw new FieldworkError("VALIDATION_ERROR", `${JSON.stringify(path)} is not a path that git can check out.`);
  }
}

export function quotePath(path: string): string {
  requireSafePath(path);
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/**
 * Deletes an owner's staging refs. A refusal is ignored: the work is done, a leftover ref is harmless, and `doctor`
 * finds it.
 */
export async function dropStaging(repository: Repository, owner: string): Promise<void> {
  try {
    await updateRefs(repository, deletionsOf(await repository.refs(`${STAGING}/${owner}`)));
  } catch (error) {
    if (!(error instanceof FieldworkError)) throw error;
  }
}

export interface ChainedCommit extends Pick<ImportedCommit, "author" | "message" | "files"> {
  /** Seconds since 1970. The default is now. */
  time?: number;
  merge?: string;
}

/** Writes a chain of commits on top of `base`, and hands the last one's id to `publish` while it is still held. */
export async function importChain<T>(
  repository: Repository,
  base: string | undefined,
  commits: readonly ChainedCommit[],
  publish: (tip: string) => Promise<T>,
): Promise<T> {
  const owner = `once-${Date.now()}-${randomUUID()}`;
  repository.hasWritten = true;
  const importer = new Importer(repository, owner);
  try {
    const parentsOf = (rank: number): (number | string)[] => (rank > 0 ? [rank] : base ? [base] : []);
    const ids = await Promise.all(
      commits.map((commit, rank) =>
        importer.commit({
          ...commit,
          time: commit.time ?? Math.floor(Date.now() / 1000),
          mark: rank + 1,
          lane: "chain",
          parents: [...parentsOf(rank), ...(commit.merge ? [commit.merge] : [])],
        }),
      ),
    );
    const tip = ids.at(-1) ?? base ?? "";
    if (await isCollectedDuring(repository, () => importer.checkpoint()))
      await packAgainstPruning(repository, [tip], base ? [base] : []);
    reached("chain.imported");
    const result = await publish(tip);
    reached("chain.published");
    return result;
  } finally {
    await importer.close();
    await dropStaging(repository, owner);
  }
}

/** A name that starts with `refs/` stands for itself. Such a ref is neither listed, pushed nor cloned with the branches. */
export const refOf = (branch: string): string => (branch.startsWith("refs/") ? branch : `refs/heads/${branch}`);

/** Moves a branch only if it is still at `from`, or still absent when there is no `from`, and while `rival` is absent. */
export async function swapBranch(
  repository: Repository,
  branch: string,
  from: string | undefined,
  to: string,
  rival?: string,
): Promise<boolean> {
  const refusal = await updateRefs(repository, [{ ref: refOf(branch), from, to }, ...(rival ? [{ ref: rival }] : [])]);
  if (refusal === undefined) return true;
  if ((await repository.commitOf(refOf(branch))) !== from) return false;
  if (rival && (await repository.commitOf(rival))) return false;
  const hint = refusal.includes("'refs/heads/fieldwork' exists")
    ? "Rename the branch `fieldwork`: git cannot keep it beside `fieldwork/...`."
    : undefined;
  throw new FieldworkError("GIT_FAILED", `Could not write the branch ${branch}: ${refusal}`, { hint });
}
