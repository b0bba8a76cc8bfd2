import { join } from "node:path";
import { FieldworkError, withoutCredentials } from "@fieldwork/core";
import { textIn } from "./disk.ts";
import type { GitResult } from "./git.ts";
import { moveRefs, refsUnder } from "./refs/refs.ts";
import type { Repository } from "./repository.ts";

/** Commits by branch name. */
export type BranchTips = Map<string, string>;

export interface RemoteListing {
  branches: BranchTips;
  /** The remote's default branch. */
  trunk?: string;
}

export interface PushRejection {
  branch: string;
  reason: string;
  /** Somebody else moved the branch first, so fetching and trying again can work. */
  raced: boolean;
}

/** Windows limits a command line to 32,767 characters. */
const BRANCHES_A_PUSH = 150;
const FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-prune-tags",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--no-auto-gc",
  "--refmap=",
];
const RACED = /fetch first|non-fast-forward|failed to update ref|cannot lock ref|already exists|incorrect old value/;

export const isFieldworkBranch = (branch: string): boolean => branch.startsWith("fieldwork/");

/**
 * A configured remote. What is fetched lands under refs/fieldwork, so that it does not depend on the clone's own
 * refspecs, and so that a `git fetch` of the user's cannot erase what we knew.
 */
export class Remote {
  /** The ref prefix under which the remote's branches are fetched. */
  readonly fetched: string;
  /** The ref prefix that records the remote's branches after the last successful exchange. */
  readonly synced: string;
  /** The ref prefix that keeps the tips of history that the remote dropped, once a person has agreed to go on. */
  readonly replaced: string;
  /** Its branches as it last listed them. A tracking ref is no proof of what it has: the branch may have been rewritten. */
  listed: BranchTips = new Map();

  /** With a time limit, git asks nobody for a password. That is for a request which the person did not type. */
  constructor(
    private readonly repository: Repository,
    readonly name: string,
    private readonly timeoutMs?: number,
  ) {
    const segment = name.replaceAll("/", "%2F");
    this.fetched = `refs/fieldwork/fetched/${segment}`;
    this.synced = `refs/fieldwork/synced/${segment}`;
    this.replaced = `refs/fieldwork/replaced/${segment}`;
  }

  static async names(repository: Repository): Promise<string[]> {
    return (await repository.git.run(["remote"])).split("\n").filter(Boolean);
  }

  /** The remote with this name, or else the one that `git push` would take, or the only one. */
  static async choose(repository: Repository, asked: string | undefined): Promise<Remote> {
    const [names, current] = await Promise.all([Remote.names(repository), currentBranch(repository)]);
    const keys = [`branch.${current}.pushRemote`, "remote.pushDefault", `branch.${current}.remote`];
    const configured = keys.flatMap((key) => repository.git.configSync(key).slice(-1));
    const candidates = asked === undefined ? [...configured, "origin", ...(names.length === 1 ? names : [])] : [asked];
    const name = candidates.find((each) => names.includes(each));
    if (name) return new Remote(repository, name);
    if (names.length === 0)
      throw new FieldworkError("USAGE", "This repository has no remote.", {
        hint: "Add one with `git remote add origin <url>`.",
      });
    const message =
      asked === undefined ? "There are several remotes." : `There is no remote "${withoutCredentials(asked)}".`;
    throw new FieldworkError("USAGE", message, { hint: `Name one of these: ${names.join(", ")}.` });
  }

  /** Its address as git uses it, then as it is written, which differ under `url.<base>.insteadOf`. */
  async urls(): Promise<string[]> {
    const queries = [
      ["remote", "get-url", "--push", "--", this.name],
      ["config", `remote.${this.name}.url`],
    ];
    return Promise.all(queries.map(async (args) => (await this.repository.git.attempt(args)).stdout.trim()));
  }

  async list(): Promise<RemoteListing> {
    const lines = await this.#run(["ls-remote", "--symref", "--", this.name, "HEAD", "refs/heads/*"]);
    const branches: BranchTips = new Map(
      [...lines.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm)].map(([, id = "", branch = ""]) => [branch, id]),
    );
    const named = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(lines)?.[1];
    const trunk = [named, "main", "master"].find(
      (branch) => branch && branches.has(branch) && !isFieldworkBranch(branch),
    );
    this.listed = branches;
    return { branches, trunk };
  }

  /** Fetches our branches and these others, and returns where they all are. */
  async fetch({ branches }: RemoteListing, others: readonly string[]): Promise<BranchTips> {
    const repository = this.repository;
    const before = await refsUnder(repository, this.fetched);
    const isWanted = (branch: string): boolean =>
      branches.has(branch) && (isFieldworkBranch(branch) || others.includes(branch));
    const gone = [...before].filter(([branch]) => !isWanted(branch));
    await moveRefs(
      repository,
      gone.map(([branch, from]) => ({ ref: `${this.fetched}/${branch}`, from })),
    );
    const moved = [...branches].flatMap(([branch, id]) =>
      isWanted(branch) && before.get(branch) !== id ? branch : [],
    );
    const theirs = moved.filter((branch) => !isFieldworkBranch(branch));
    if (theirs.length > 0) await this.#fetch([], theirs);
    // A partial clone would otherwise fetch each record of a run in a request of its own, and only while online.
    if (moved.some(isFieldworkBranch)) await this.#fetch(["--no-filter"], ["fieldwork/*"]);
    return refsUnder(repository, this.fetched);
  }

  /** Fetches just these branches of a listing, and returns where they are, which may be further on. */
  async take(listed: BranchTips): Promise<BranchTips> {
    const before = await refsUnder(this.repository, this.fetched);
    const moved = [...listed].flatMap(([branch, id]) => (before.get(branch) === id ? [] : branch));
    if (moved.length === 0) return listed;
    await this.#fetch(moved.every(isFieldworkBranch) ? ["--no-filter"] : [], moved);
    return new Map([...(await refsUnder(this.repository, this.fetched))].filter(([branch]) => listed.has(branch)));
  }

  /** In a shallow clone, fetches older commits until `isEnough` or until there are no more. */
  async deepenUntil(isEnough: () => Promise<boolean>): Promise<void> {
    const boundary = (): string => textIn(join(this.repository.commonDir, "shallow"));
    for (let depth = 8, last = ""; boundary() !== "" && boundary() !== last && !(await isEnough()); depth *= 4) {
      last = boundary();
      const others = [...(await refsUnder(this.repository, this.fetched)).keys()].filter(
        (name) => !isFieldworkBranch(name),
      );
      await this.#fetch([`--deepen=${depth}`], ["fieldwork/*", ...others]);
    }
  }

  /** Pushes without force, through the user's hooks, and notes each branch that arrived. An empty id deletes. */
  async push(branches: BranchTips): Promise<PushRejection[]> {
    const rejections: PushRejection[] = [];
    const refspecs = [...branches].map(([branch, id]) => `${id}:refs/heads/${branch}`);
    for (let from = 0; from < refspecs.length; from += BRANCHES_A_PUSH) {
      const options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"];
      const args = ["push", ...options, "--", this.name, ...refspecs.slice(from, from + BRANCHES_A_PUSH)];
      const result = await this.#attempt(args);
      const lines = [...result.stdout.matchAll(/^(.)\t[0-9a-f]*:refs\/heads\/(\S+)\t(.*)$/gm)];
      if (result.status !== 0 && !lines.some(([, flag]) => flag === "!")) throw this.#failure(args, result);
      const said = result.stderr.match(/^remote: .*\S/gm) ?? [];
      const arrived: BranchTips = new Map();
      for (const [, flag, branch = "", summary = ""] of lines) {
        if (flag !== "!") arrived.set(branch, branches.get(branch) ?? "");
        else
          rejections.push({
            branch,
            reason: withoutCredentials([summary, ...said].join("\n")),
            raced: RACED.test(summary),
          });
      }
      await this.remember(arrived);
    }
    return rejections;
  }

  async remember(branches: BranchTips): Promise<void> {
    const before = await refsUnder(this.repository, this.synced);
    await moveRefs(
      this.repository,
      [...branches].map(([branch, id]) => ({
        ref: `${this.synced}/${branch}`,
        from: before.get(branch),
        to: id || undefined,
      })),
    );
  }

  async #fetch(options: string[], branches: string[]): Promise<void> {
    const refspecs = branches.map((branch) => `+refs/heads/${branch}:${this.fetched}/${branch}`);
    await this.#run([...FETCH, ...options, "--", this.name, ...refspecs]);
  }

  #attempt(args: string[]): Promise<GitResult> {
    const timeoutMs = this.timeoutMs;
    const env = process.stdin.isTTY && !timeoutMs ? {} : { GIT_TERMINAL_PROMPT: "0" };
    return this.repository.git.attempt(args, { env, timeoutMs, detached: timeoutMs !== undefined });
  }

  async #run(args: string[]): Promise<string> {
    const result = await this.#attempt(args);
    if (result.status !== 0) throw this.#failure(args, result);
    return result.stdout;
  }

  #failure([command]: string[], { stdout, stderr }: GitResult): FieldworkError {
    const said = withoutCredentials(`${stdout}${stderr}`.trim());
    return new FieldworkError("GIT_FAILED", `git ${command} failed for the remote ${this.name}: ${said}`, {
      hint: "Nothing here was lost. Mend the cause, then repeat this command.",
    });
  }
}

/** Empty when HEAD is detached. */
export async function currentBranch(repository: Repository): Promise<string> {
  return repository.git.run(["branch", "--show-current"]);
}
