import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { CONFIG_FILE, KEY, MARKDOWN_EXTENSION } from "@fieldwork/core";
import { namesIn, Repository } from "@fieldwork/git";
import { checkoutsFolder } from "@fieldwork/git/checkout/private-checkout";
import type { State } from "@fieldwork/store/store";

/** Without its capabilities, root cannot undo the mounts, or reach the files through another process in /proc. */
const BWRAP = ["bwrap", "--die-with-parent", "--cap-drop", "ALL", "--dev-bind", "/", "/"];

/** Why programs cannot be confined on this system; undefined if they can. */
export function confinementFault(): string | undefined {
  // The sandbox of macOS is not used because it cannot nest: an agent that starts its own, as `codex exec -s
  // workspace-write` does, would break inside it.
  if (process.platform !== "linux") return "only Linux offers it";
  const { error, status, signal, stderr } = spawnSync("bwrap", [...BWRAP.slice(1), "true"], { encoding: "utf8" });
  // Ctrl-C reaches the trial too, and says nothing about the system.
  if (signal === "SIGINT") return confinementFault();
  if (error) return "bubblewrap is not installed";
  return status === 0 ? undefined : `bubblewrap cannot run here: ${stderr.trim()}`;
}

/** Whether a mount's folder is the workspace or lies above it. */
export const holdsWorkspace = (folder: string): boolean => /^\.\.?(?:\/\.\.)*$/.test(folder);

/** The files that a command line names from `folder`, which its program needs wherever they lie. Notes are not among them. */
export function namedFiles(
  { root }: Repository,
  { layout }: Pick<State, "layout">,
  command: readonly string[],
  folder = ".",
): string[] {
  const isFile = (path: string): boolean => existsSync(resolve(root, path)) && statSync(resolve(root, path)).isFile();
  const paths = command
    .filter((word) => !word.includes("\0"))
    .map((word) => relative(root, resolve(root, folder, word)).replaceAll(sep, "/"));
  return paths.filter((path) => isFile(path) && !layout.slotOf(relative(root, realpathSync(resolve(root, path)))));
}

/** Where in a workspace its workers keep their clones. */
export const WORKERS = join(".fieldwork", "workers");

/** Wraps a command line so that it cannot write to the user's checkouts, or see their notes or their git directory. */
export class Confinement {
  private constructor(
    private readonly repository: Repository,
    private readonly start: State,
    private readonly checkouts: string[],
    private readonly gitDirs: string[],
  ) {}

  static async of(repository: Repository, start: State): Promise<Confinement> {
    // Workers' clones hold the same notes as the checkout that they lie in, so each is kept from the others.
    const isWorkers = dirname(repository.top).endsWith(sep + WORKERS);
    const host = isWorkers ? await Repository.find(resolve(repository.top, "../../..")) : repository;
    const home = join(host.root, WORKERS);
    const clones = namesIn(home).map((name) => join(home, name));
    const checkouts = await host.checkouts();
    return new Confinement(
      repository,
      start,
      [...new Set([repository.top, ...checkouts, ...clones])],
      [host.gitDir, host.commonDir, ...clones.map((clone) => join(clone, ".git"))],
    );
  }

  /** `own` is the dispatch's private checkout, which it may write. `cwd` is where it starts. */
  wrap(command: readonly string[], cwd: string, own?: string): string[] {
    const { root, prefix } = this.repository;
    const real = (paths: string[]): string[] =>
      [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))].sort();
    const notes = this.start.layout.roots.filter((each) => each !== CONFIG_FILE);
    const hidden = real([
      ...this.checkouts.flatMap((top) => notes.map((folder) => resolve(top, prefix, folder))),
      ...this.gitDirs,
      checkoutsFolder(),
    ]).filter((folder) => !root.startsWith(folder + sep));
    // Git's own settings can name programs that it runs in the user's checkout later.
    const settings = [
      process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig"),
      join(process.env.XDG_CONFIG_HOME ?? join(homedir(), ".config"), "git"),
    ];
    const [folders = [], files = []] = [true, false].map((wanted) =>
      hidden.filter((path) => statSync(path).isDirectory() === wanted),
    );
    const needed = [
      ...namedFiles(this.repository, this.start, command).map((path) => resolve(root, path)),
      ...this.#besideDefinitions(),
      ...this.#besideRootNotes(),
    ];
    const isHidden = (path: string): boolean => hidden.some((folder) => path.startsWith(folder + sep));
    return [
      ...BWRAP,
      ...real([...this.checkouts, ...settings]).flatMap((path) => ["--ro-bind", path, path]),
      ...files.flatMap((file) => ["--ro-bind", "/dev/null", file]),
      ...folders.flatMap((folder) => ["--tmpfs", folder]),
      ...real(needed)
        .filter(isHidden)
        .flatMap((path) => ["--ro-bind", path, path]),
      ...(own ? ["--bind", own, own] : []),
      // An empty folder that took writes would make a program believe that they had worked.
      ...folders.flatMap((folder) => ["--remount-ro", folder]),
      ...["--chdir", cwd, "--", ...command],
    ];
  }

  /** Scripts may be kept beside their definitions, and import each other. */
  #besideDefinitions(): string[] {
    const folder = join(this.repository.root, "fields/invocables");
    const { records } = this.start;
    const holdingNotes = (name: string): boolean =>
      MARKDOWN_EXTENSION.test(name) || records.count(KEY.inside(`invocables/${name}`)) > 0;
    const names = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    return names
      .filter(
        (entry) =>
          !entry.isSymbolicLink() && !/^_generated$|\.placement\.ya?ml$/.test(entry.name) && !holdingNotes(entry.name),
      )
      .map(({ name }) => join(folder, name));
  }

  /** Where the whole workspace is mounted as notes, its folders that hold none stay in sight: the scripts are there. */
  #besideRootNotes(): string[] {
    const { layout, records } = this.start;
    const { root } = this.repository;
    if (!Object.values(layout.mounts).some(holdsWorkspace)) return [];
    const holdingNotes = new Set([
      ".git",
      dirname(WORKERS),
      ...layout.roots,
      ...records.all().map(({ path }) => path.split("/")[0]),
    ]);
    const entries = readdirSync(root, { withFileTypes: true });
    return entries
      .filter((entry) => (entry.isDirectory() && !holdingNotes.has(entry.name)) || entry.name === "package.json")
      .map(({ name }) => join(root, name));
  }
}
