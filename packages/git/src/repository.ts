import { existsSync, realpathSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { CONFIG_FILE, FieldworkError } from "@fieldwork/core";
import { textIn } from "./disk.ts";
import { Git } from "./git.ts";

/**
 * With less free space than this, a failure is blamed on a full disk. It is above zero because a failed write frees
 * some.
 */
const FULL_BYTES = 1024 * 1024;

/** A git repository, seen from the workspace inside it. Git runs at the top; our own paths start at the workspace. */
export class Repository {
  readonly git: Git;
  /** The workspace's folder on disk. */
  readonly root: string;
  /** Our files for this checkout, under its git directory. */
  readonly localDir: string;
  /** Our files for all checkouts of the repository. */
  readonly sharedDir: string;
  /** Holds the intent of a transaction on this checkout while that is under way. */
  readonly intentDir: string;
  /** Whether something lasting has been done through this object, so that its command cannot simply start again. */
  hasWritten = false;

  private constructor(
    /** The top of the checkout. */
    readonly top: string,
    /** The workspace's path from the top, with a closing slash unless it is empty. */
    readonly prefix: string,
    readonly gitDir: string,
    readonly commonDir: string,
  ) {
    this.git = new Git(top);
    this.root = resolve(top, prefix);
    this.localDir = join(gitDir, "fieldwork");
    this.sharedDir = join(commonDir, "fieldwork");
    this.intentDir = join(this.localDir, "unfinished");
  }

  /** The repository around `folder`, with the nearest workspace at or above it, or else with `folder` itself. */
  static async find(folder: string, search: "upward" | "here" = "upward"): Promise<Repository> {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new FieldworkError("USAGE", `${folder} is not a folder.`);
    }
    const query = [
      "rev-parse",
      "--path-format=absolute",
      "--show-toplevel",
      "--git-dir",
      "--git-common-dir",
      "--show-prefix",
    ];
    const { status, stdout, stderr } = await new Git(folder).attempt(query);
    const [top, gitDir, commonDir, here = ""] = stdout.split("\n");
    const [trusting] = /git config --global --add safe\.directory .*/.exec(stderr) ?? [];
    if (status !== 0 && trusting)
      throw new FieldworkError("USAGE", `Git does not trust ${resolve(folder)}, which belongs to another user.`, {
        hint: `If you do, run: ${trusting}`,
      });
    if (status !== 0 || !top || !gitDir || !commonDir) {
      const hint = /not a git repository/.test(stderr)
        ? "Go to a repository, or make one with `git init`. `fieldwork --help` lists the commands."
        : stderr.trim();
      throw new FieldworkError("USAGE", `${resolve(folder)} is not in the working tree of a git repository.`, { hint });
    }
    let prefix = here;
    while (search === "upward" && prefix !== "" && !existsSync(join(top, prefix, CONFIG_FILE))) {
      prefix = prefix.replace(/[^/]+\/$/, "");
    }
    return new Repository(realpathSync(top), prefix, gitDir, commonDir);
  }

  /**
   * As `find`, for a process that starts hundreds of times a day at the top of one plain checkout. Git is asked only until it has
   * answered so for this folder, with its present owner, settings and `HEAD`.
   */
  static async findAgain(folder: string): Promise<Repository> {
    const gitDir = join(folder, ".git");
    const file = join(gitDir, "fieldwork", "top");
    let stamp: string;
    try {
      const [top, ...parts] = [folder, join(gitDir, "config"), join(gitDir, "HEAD")].map((path) => statSync(path));
      stamp = JSON.stringify([folder, process.getuid?.(), top?.uid, parts.map(({ ino, ctimeMs }) => [ino, ctimeMs])]);
      if (textIn(file) === stamp && realpathSync.native(gitDir) === gitDir)
        return new Repository(folder, "", gitDir, gitDir);
    } catch {
      return Repository.find(folder);
    }
    const found = await Repository.find(folder);
    const isPlain = found.top === folder && [found.gitDir, found.commonDir].every((each) => each === gitDir);
    try {
      if (isPlain) writeFileSync(file, stamp);
    } catch {
      // Where Fieldwork has no folder yet, or cannot write to it, git is asked each time.
    }
    return found;
  }

  /** The same repository, seen from the workspace at another prefix. */
  within(prefix: string): Repository {
    return new Repository(this.top, prefix, this.gitDir, this.commonDir);
  }

  toGit(path: string): string {
    return path.startsWith(".") ? posix.join(this.prefix, path) : this.prefix + path;
  }

  fromGit(path: string): string {
    return path.startsWith(this.prefix)
      ? path.slice(this.prefix.length)
      : posix.relative(`/${this.prefix}`, `/${path}`);
  }

  /** Whether a file or folder lies at this workspace path. Symlinks are followed. */
  isOnDisk(path: string): boolean {
    return existsSync(resolve(this.root, path));
  }

  /** Workspace paths as pathspecs in which no character is special. */
  pathspecs(paths: readonly string[]): string[] {
    return paths.map((path) => `:(literal)${this.toGit(path)}`);
  }

  /** The commit that a revision names, if it names one. */
  async commitOf(revision: string): Promise<string | undefined> {
    const { status, stdout } = await this.git.attempt([
      "rev-parse",
      "--verify",
      "--quiet",
      "--end-of-options",
      `${revision}^{commit}`,
    ]);
    return status === 0 ? stdout.trim() : undefined;
  }

  /** The commit at which two histories parted, or nothing if they share none. */
  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return (await this.git.attempt(["merge-base", a, b])).stdout.trim() || undefined;
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.git.attempt(["merge-base", "--is-ancestor", ancestor, commit])).status === 0;
  }

  /** The refs that match these patterns, each with its commit. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const lines = await this.git.run(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
    return new Map([...lines.matchAll(/^(\S+) (\S+)$/gm)].map(([, ref = "", id = ""]) => [ref, id]));
  }

  /** The tops of all its checkouts. */
  async checkouts(): Promise<string[]> {
    const listed = await this.git.fields(["worktree", "list", "--porcelain", "-z"]);
    return listed.flatMap((line) => /^worktree (.*)/s.exec(line)?.[1] ?? []);
  }

  isDiskFull(): boolean {
    return [this.top, this.commonDir]
      .flatMap((folder) => (existsSync(folder) ? statfsSync(folder) : []))
      .some(({ bavail, blocks, bsize }) => blocks > 0 && bavail * bsize < FULL_BYTES);
  }

  /** What `git ls-files` lists under a workspace path with these options, each path once. */
  async listFiles(path: string, ...options: string[]): Promise<string[]> {
    const listed = await this.git.fields(["ls-files", "-z", ...options, "--", ...this.pathspecs([path])]);
    return [...new Set(listed)].map((each) => this.fromGit(each));
  }

  /** The paths that git ignores, in the order given. */
  async ignoredAmong(paths: readonly string[]): Promise<string[]> {
    const input = paths.map((path) => `./${this.toGit(path)}\0`).join("");
    const { stdout } = await this.git.attempt(["check-ignore", "-z", "--stdin"], { input });
    return stdout.split("\0").flatMap((path) => (path ? this.fromGit(path.replace(/^\.\//, "")) : []));
  }

  /** Gives git a text as it is, and resolves to the blob's id. */
  storeText(input: string | Buffer): Promise<string> {
    return this.git.run(["hash-object", "-w", "--stdin"], { input });
  }

  /** The id of the empty tree, which differs between SHA-1 and SHA-256 repositories. */
  emptyTree(): Promise<string> {
    return this.git.run(["hash-object", "-t", "tree", "--stdin"], { input: "" });
  }
}
