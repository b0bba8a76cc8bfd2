import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { basename, dirname, join, posix, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { digest, FieldworkError, memo } from "@fieldwork/core";
import { despiteReadOnly, namesIn, removeOlder } from "../disk.ts";
import { configArgs, Git, type GitResult } from "../git.ts";
import type { Repository } from "../repository.ts";
import { filtersInUserCheckout } from "./filters.ts";

const SET_ASIDE_MS = 7 * 24 * 3600 * 1000;

/** The one folder that holds this user's private checkouts, so that a confined program can be kept out of all of them. */
export function checkoutsFolder(): string {
  const folder = join(realpathSync(tmpdir()), `fieldwork-checkouts-${userInfo().uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (realpathSync(folder) === folder && statSync(folder).uid === (process.getuid?.() ?? 0)) return folder;
  throw new FieldworkError("BOUNDARY_VIOLATION", `${folder} belongs to somebody else.`, {
    hint: "Set TMPDIR to a folder of your own.",
  });
}

/** How the names of this repository's private checkouts begin. The owner's process id follows. */
export const checkoutPrefix = ({ commonDir }: Repository): string => `dispatch-${digest([commonDir], 12)}-`;

/**
 * A copy of one commit's files in which a program may do as it likes. It gets a git repository of its own with no
 * history, which is not trusted: its files are tracked with the real repository and an index that the program cannot
 * reach.
 */
export class PrivateCheckout {
  readonly top: string;
  /** The workspace's folder in it. */
  readonly root: string;
  readonly #parent: string;
  readonly #git: Git;
  readonly #env: NodeJS.ProcessEnv;
  readonly #settings = [...SETTINGS];
  /** The temporary folder may lie on another kind of disk than the repository. */
  readonly #foldsCase: boolean;
  /** Files that the disk spelt otherwise from the start, as when a commit has both `Docs/a` and `docs/b`. */
  #misspelt: ReadonlySet<string> | undefined;
  /** When each lent file was copied in. */
  readonly #lent = new Map<string, number>();
  #start = "";

  constructor(private readonly repository: Repository) {
    this.#parent = mkdtempSync(join(checkoutsFolder(), `${checkoutPrefix(repository)}${process.pid}-`));
    this.top = join(this.#parent, "checkout");
    this.root = resolve(this.top, repository.prefix);
    mkdirSync(this.root, { recursive: true });
    this.#foldsCase = existsSync(join(this.#parent, "CHECKOUT"));
    this.#settings.push("-c", `core.ignoreCase=${this.#foldsCase}`);
    this.#git = new Git(this.top);
    this.#env = { GIT_DIR: repository.gitDir, GIT_WORK_TREE: this.top, GIT_INDEX_FILE: join(this.#parent, "index") };
  }

  /** Fills it with `commit` less the `hidden` paths, and with the `lent` files as the user has them. Returns its tree. */
  async fill(commit: string, hidden: readonly string[], lent: readonly string[]): Promise<string> {
    const repository = this.repository;
    const filters = await filtersInUserCheckout(repository);
    this.#settings.push(...filters.args);
    Object.assign(this.#env, filters.env);
    await this.#run(["read-tree", commit]);
    await this.#forget(hidden.map((path) => repository.toGit(path)));
    await this.#run(["checkout-index", "--all", "--index"]);
    for (const path of lent) {
      const file = resolve(this.root, path);
      mkdirSync(dirname(file), { recursive: true });
      rmSync(file, { force: true });
      copyFileSync(resolve(repository.root, path), file);
      this.#lent.set(path, statSync(file).mtimeMs);
    }
    const own = configArgs("user.name=Fieldwork", "user.email=engine@fieldwork.invalid", "maintenance.auto=false");
    const run = (...args: string[]): Promise<string> =>
      this.#git.run([...SETTINGS, ...own, ...args], { detached: true });
    const tree = await this.tree();
    await run("init", "-q", "--template=", `--object-format=${tree.length > 40 ? "sha256" : "sha1"}`);
    await this.#copyObjects(tree);
    await run("add", "--all");
    // Hooks that the configuration defines do not go by `core.hooksPath`.
    await run("commit", "-q", "--no-verify", "--no-gpg-sign", "--allow-empty", "-m", "Start");
    this.#start = await run("rev-parse", "HEAD");
    return tree;
  }

  /**
   * Gives its repository this tree's objects, and no others, as one pack. That only saves time: `git add` writes
   * whatever is missing, but compresses each file anew into a file of its own.
   */
  async #copyObjects(tree: string): Promise<void> {
    const from = this.repository.git.spawn(["pack-objects", "-q", "--revs", "--stdout", "--window=0"], {
      detached: true,
    });
    const to = this.#git.spawn(["index-pack", "--stdin"], { detached: true });
    from.stdin.end(`${tree}\n`);
    for (const unread of [from.stderr, to.stdout, to.stderr]) unread.resume();
    await Promise.allSettled([pipeline(from.stdout, to.stdin), once(from, "close"), once(to, "close")]);
  }

  /** Writes the checkout's present files as a tree, and returns its id. */
  async tree(): Promise<string> {
    if (this.#foldsCase) await this.#forgetRespelt();
    // A file may vanish while git reads it; what could be read still counts, and the next look sees the rest.
    await this.#add();
    return this.#run(["write-tree"]);
  }

  /** A disk that ignores case still finds a renamed file by its old name, so git would never see the new one. */
  async #forgetRespelt(): Promise<void> {
    const listings = new Map<string, Set<string>>();
    const isListed = (path: string): boolean => {
      const { dir, base } = posix.parse(path);
      const names = (): Set<string> => new Set(namesIn(join(this.top, dir)).map((name) => name.normalize()));
      try {
        return (dir === "" || isListed(dir)) && memo(listings, dir, names).has(base.normalize());
      } catch {
        // A folder that cannot be opened says nothing about its files.
        return true;
      }
    };
    const unlisted = (await this.#list("--cached")).filter((path) => !isListed(path));
    this.#misspelt ??= new Set(unlisted);
    await this.#forget(unlisted.filter((path) => !this.#misspelt?.has(path)));
  }

  /** What the program has made that git ignores. Under `folders`, one that holds nothing else is listed too, with a slash. */
  async ignored(listing: "files" | "folders"): Promise<string[]> {
    const listed = await this.#list(
      "--others",
      "--ignored",
      "--exclude-standard",
      ...(listing === "folders" ? ["--directory"] : []),
    );
    const isLent = (path: string): boolean =>
      this.#lent.has(path) &&
      this.#lent.get(path) === statSync(resolve(this.root, path), { throwIfNoEntry: false })?.mtimeMs;
    return listed
      .map((path) => this.repository.fromGit(path).replace(/\/?$/, path.endsWith("/") ? "/" : ""))
      .filter((path) => !isLent(path));
  }

  /** Makes these files count from now on, although git ignores them. */
  async include(paths: readonly string[]): Promise<void> {
    const input = this.repository.pathspecs(paths).join("\0");
    if (input) await this.#add(["--force", "--pathspec-from-file=-", "--pathspec-file-nul"], input);
  }

  /** Moves these out, to a folder that outlasts the checkout by a week, and returns that. */
  setAside(paths: readonly string[]): string {
    const all = join(checkoutsFolder(), "ignored");
    removeOlder(all, SET_ASIDE_MS);
    const folder = join(all, basename(this.#parent).split("-").at(-1) ?? "");
    for (const path of paths.map((each) => this.repository.toGit(each).replace(/\/$/, ""))) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      const move = (): void => renameSync(join(this.top, path), join(folder, path));
      despiteReadOnly(this.#parent, move);
    }
    return folder;
  }

  /**
   * Describes the work in the checkout that a git tree cannot capture. Call it only once the program has stopped
   * writing.
   */
  async beyondGit(): Promise<string[]> {
    const { status, stderr } = await this.#add();
    // A folder that cannot be opened is only a warning to git, and does not show in its status.
    const faults = [...stderr.matchAll(/^(?:error|fatal|warning(?=: could not open directory)): (.*)/gm)].map(
      ([, fault = ""]) => fault,
    );
    if (status !== 0 && faults.length === 0) faults.push(`git add exited with code ${status}`);
    // A submodule's folder starts empty, and git never looks inside one.
    const nested = (await this.#list("--stage"))
      .flatMap((entry) => (entry.startsWith("160000 ") ? entry.slice(entry.indexOf("\t") + 1) : []))
      .filter((path) => readdirSync(join(this.top, path)).length > 0);
    return [...faults, ...nested.map((path) => `${path} is another repository`), ...(await this.#sideWork())];
  }

  /**
   * Looks for stashes and other branches. The program controls this repository's settings, where a transport could name
   * a command to run, so every transport is forbidden.
   */
  async #sideWork(): Promise<string[]> {
    const args = ["rev-list", "--max-count=1", "--ignore-missing", "--all", "--not", "HEAD", this.#start, "--"];
    const env = { GIT_DIR: join(this.top, ".git"), GIT_ALLOW_PROTOCOL: "" };
    const { stdout } = await this.#git.attempt([...SETTINGS, ...args], { env, detached: true });
    return stdout ? ["it has a stash, or a branch that is not checked out"] : [];
  }

  remove(): void {
    despiteReadOnly(this.#parent, () => rmSync(this.#parent, { recursive: true, force: true, maxRetries: 3 }));
  }

  #add(args: string[] = [], input?: string): Promise<GitResult> {
    return this.#git.attempt([...this.#settings, "add", "--all", "--ignore-errors", ...args], {
      env: { ...this.#env, LC_ALL: "C" },
      input,
      detached: true,
    });
  }

  async #list(...args: string[]): Promise<string[]> {
    return (await this.#run(["ls-files", "-z", ...args])).split("\0").slice(0, -1);
  }

  /** Takes these paths, which are from the top, out of the index. */
  async #forget(paths: readonly string[]): Promise<void> {
    const input = paths.map((path) => `${path}\0`).join("");
    if (input) await this.#run(["update-index", "--force-remove", "-z", "--stdin"], input);
  }

  #run(args: string[], input?: string): Promise<string> {
    return this.#git.run([...this.#settings, ...args], { env: this.#env, input, detached: true });
  }
}

/**
 * Turns off settings that are meant for the user's checkout. A relative `core.hooksPath` would run files of the private
 * checkout, which the program may have written.
 */
const SETTINGS = configArgs(
  "core.sparseCheckout=false",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.hooksPath=/dev/null",
);
