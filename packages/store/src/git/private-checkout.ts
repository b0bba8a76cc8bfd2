import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { FieldworkError } from "@fieldwork/core/errors";
import { digest } from "@fieldwork/core/fingerprint";
import { filtersAtHome } from "./filters.ts";
import { Git, type GitResult } from "./git.ts";
import type { Repository } from "./repository.ts";

/** The one folder that holds this user's private checkouts, so that a confined program can be kept out of all of them. */
export function checkoutsFolder(): string {
  const folder = join(realpathSync(tmpdir()), `fieldwork-checkouts-${userInfo().uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (realpathSync(folder) === folder && statSync(folder).uid === (process.getuid?.() ?? 0)) return folder;
  throw new FieldworkError("BOUNDARY_VIOLATION", `${folder} belongs to somebody else.`, {
    hint: "Set TMPDIR to a folder of your own.",
  });
}

/** How the names of this repository's private checkouts begin. The id of the engine's process follows. */
export const checkoutPrefix = ({ commonDir }: Repository): string => `dispatch-${digest([commonDir], 12)}-`;

/**
 * A copy of one commit's files in which a program may do as it likes. It gets a git repository of its own with no
 * history, which we never read: we follow its files with the real repository and an index that it cannot reach.
 */
export class PrivateCheckout {
  readonly top: string;
  /** The workspace's folder in it. */
  readonly root: string;
  readonly #repository: Repository;
  readonly #holder: string;
  readonly #git: Git;
  readonly #env: NodeJS.ProcessEnv;
  readonly #settings = [...SETTINGS];

  constructor(repository: Repository) {
    this.#repository = repository;
    this.#holder = mkdtempSync(join(checkoutsFolder(), `${checkoutPrefix(repository)}${process.pid}-`));
    this.top = join(this.#holder, "checkout");
    this.root = resolve(this.top, repository.prefix);
    mkdirSync(this.root, { recursive: true });
    this.#git = new Git(this.top);
    this.#env = { GIT_DIR: repository.gitDir, GIT_WORK_TREE: this.top, GIT_INDEX_FILE: join(this.#holder, "index") };
  }

  /** Fills it with `commit` less the `hidden` paths, and with the `lent` files as the user has them. Returns its tree. */
  async fill(commit: string, hidden: readonly string[], lent: readonly string[]): Promise<string> {
    const repository = this.#repository;
    const filters = await filtersAtHome(repository);
    this.#settings.push(...filters.args);
    Object.assign(this.#env, filters.env);
    await this.#run(["read-tree", commit]);
    await this.#run(
      ["update-index", "--force-remove", "-z", "--stdin"],
      hidden.map((path) => `${repository.toGit(path)}\0`).join(""),
    );
    await this.#run(["checkout-index", "--all", "--index"]);
    for (const path of lent) {
      const file = resolve(this.root, path);
      mkdirSync(dirname(file), { recursive: true });
      rmSync(file, { force: true });
      copyFileSync(resolve(repository.root, path), file);
    }
    const own = ["user.name=Fieldwork", "user.email=engine@fieldwork.invalid", "maintenance.auto=false"].flatMap(
      (setting) => ["-c", setting],
    );
    const run = (...args: string[]): Promise<string> =>
      this.#git.run([...SETTINGS, ...own, ...args], { detached: true });
    const tree = await this.tree();
    await run("init", "-q", "--template=", `--object-format=${tree.length > 40 ? "sha256" : "sha1"}`);
    await this.#copyObjects(tree);
    await run("add", "--all");
    // Hooks that the configuration defines do not go by `core.hooksPath`.
    await run("commit", "-q", "--no-verify", "--no-gpg-sign", "--allow-empty", "-m", "Start");
    return tree;
  }

  /**
   * Gives its repository this tree's objects, and no others, as one pack. That only saves time: `git add` writes
   * whatever is missing, but compresses each file anew into a file of its own.
   */
  async #copyObjects(tree: string): Promise<void> {
    const from = this.#repository.git.spawn(["pack-objects", "-q", "--revs", "--stdout", "--window=0"], {
      detached: true,
    });
    const to = this.#git.spawn(["index-pack", "--stdin"], { detached: true });
    from.stdin.end(`${tree}\n`);
    for (const unread of [from.stderr, to.stdout, to.stderr]) unread.resume();
    await Promise.allSettled([pipeline(from.stdout, to.stdin), once(from, "close"), once(to, "close")]);
  }

  /** Its files as they are now. With `ignored`, those under these paths count although git ignores them. */
  async tree(ignored: readonly string[] = []): Promise<string> {
    // A file may vanish while git reads it; what could be read still counts, and the next look sees the rest.
    await this.#add();
    for (const pathspec of this.#repository.pathspecs(ignored)) await this.#add("--force", "--", pathspec);
    return this.#run(["write-tree"]);
  }

  /** What it holds that no tree can, each in a few words. Ask once nothing writes to it any more. */
  async beyondGit(): Promise<string[]> {
    const { status, stderr } = await this.#add();
    // A folder that cannot be opened is only a warning to git, and does not show in its status.
    const faults = [...stderr.matchAll(/^(?:error|fatal|warning(?=: could not open directory)): (.*)/gm)].map(
      ([, fault = ""]) => fault,
    );
    if (status !== 0 && faults.length === 0) faults.push(`git add exited with code ${status}`);
    // A submodule's folder starts empty, and git never looks inside one.
    const nested = (await this.#run(["ls-files", "--stage", "-z"]))
      .split("\0")
      .flatMap((entry) => (entry.startsWith("160000 ") ? entry.slice(entry.indexOf("\t") + 1) : []))
      .filter((path) => readdirSync(join(this.top, path)).length > 0);
    return [...faults, ...nested.map((path) => `${path} is another repository`)];
  }

  remove(): void {
    const remove = (): void => rmSync(this.#holder, { recursive: true, force: true, maxRetries: 3 });
    try {
      remove();
    } catch {
      // Some tools, such as Go with its module cache, leave folders that even their owner may not empty.
      makeWritable(this.#holder);
      remove();
    }
  }

  #add(...args: string[]): Promise<GitResult> {
    return this.#git.attempt([...this.#settings, "add", "--all", "--ignore-errors", ...args], {
      env: { ...this.#env, LC_ALL: "C" },
      detached: true,
    });
  }

  #run(args: string[], input?: string): Promise<string> {
    return this.#git.run([...this.#settings, ...args], { env: this.#env, input, detached: true });
  }
}

/** Symlinks are not followed, so nothing outside the folder is touched. */
function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** These describe the user's checkout. A relative `core.hooksPath` would name files here, which anybody may have written. */
const SETTINGS = [
  "core.sparseCheckout=false",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.hooksPath=/dev/null",
].flatMap((setting) => ["-c", setting]);
