import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { foldersAbove } from "@fieldwork/core";
import { errorCode, namesIn } from "../disk.ts";
import type { Repository } from "../repository.ts";

/** A larger file is known by its size and time, so that a data set in the checkout is not read twice a command. */
const HASHED_BYTES = 8 * 2 ** 20;

/** The version of a folder that is not looked into: an ignored one, or another repository. */
export const OPAQUE_FOLDER = "folder";

/** Names with their versions. It is a list and not an object, since a file may be called `constructor`. */
type Listing = [name: string, version: string][];

/** A checkout at one moment, as plain JSON. Paths are from its top, and a file's version is `<mode> <blob id>`. */
export interface CheckoutState {
  /** Every file on disk: tracked, untracked, and ignored unless its whole folder is. */
  file: Listing;
  /** The hooks and settings in the git directory, and the user's own settings of git. */
  setting: Listing;
  staged: Listing;
  /** `HEAD`, branches and tags, and each stash as `stash <id>`. */
  ref: Listing;
  /** The files that git ignores. */
  ignored: string[];
  /** The folders in which ignored folders are looked into as well. */
  deep: string[];
}

/**
 * A checkout as git and the disk gave it. Two readings can be kept and compared without listing the files that are as the index
 * has them, which are nearly all.
 */
export interface CheckoutReading extends Omit<CheckoutState, "file" | "staged"> {
  /** The entries that `ls-files --stage --modified -v` prints, each after a NUL. */
  index: string;
  /** The paths for which the index cannot answer, and the versions of those that are on disk. */
  unknown: string[];
  onDisk: Listing;
}

const ANY_ENTRY = /\0(.) (\d+ \w+) (\d)\t([^\0]*)/g;
/** Git does not look into a submodule, or at a file that is marked as unchanged or as outside a sparse checkout. */
const DOUBTED_ENTRY = /\0(?!H (?!160000))(.) (\d+ \w+) (\d)\t([^\0]*)/g;

const entriesIn = (index: string, pattern: RegExp): { tag: string; version: string; stage: string; path: string }[] =>
  Array.from(index.matchAll(pattern), ([, tag = "", version = "", stage = "", path = ""]) => ({
    tag,
    version,
    stage,
    path,
  }));

const KINDS = ["file", "setting", "staged", "ref"] as const;

export interface StateChange {
  kind: (typeof KINDS)[number];
  name: string;
  before?: string;
  after?: string;
}

/** A change in a word or two. */
export function verbOf({ kind, before, after }: StateChange): string {
  if (kind === "staged") return after ? "staged" : "unstaged";
  return !after ? "removed" : !before ? "added" : kind === "ref" ? "moved" : "changed";
}

/** `change` is what happened to it. */
export type ShownChange = Pick<StateChange, "kind" | "name"> & { change: string };

export const shownChange = (change: StateChange): ShownChange => ({
  kind: change.kind,
  name: change.name,
  change: verbOf(change),
});

/** What lies at this path from the top. Symlinks are not followed. */
export function versionOnDisk({ top }: Repository, path: string, algorithm: string): string | undefined {
  const file = resolve(top, path);
  const blob = (mode: string, bytes: Buffer): string =>
    `${mode} ${createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex")}`;
  try {
    const stat = lstatSync(file);
    if (stat.isDirectory()) return readdirSync(file).length > 0 ? OPAQUE_FOLDER : undefined;
    if (stat.isSymbolicLink()) return blob("120000", readlinkSync(file, "buffer"));
    if (!stat.isFile()) return undefined;
    const mode = stat.mode & 0o100 ? "100755" : "100644";
    return stat.size > HASHED_BYTES
      ? `${mode} ${stat.size}@${Math.round(stat.mtimeMs)}`
      : blob(mode, readFileSync(file));
  } catch (error) {
    return errorCode(error) === "EACCES" ? "unreadable" : undefined;
  }
}

const globalSettings = (): string[] => [
  process.env.GIT_CONFIG_GLOBAL || join(homedir(), ".gitconfig"),
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/config"),
];

export const hashAlgorithmOf = ({ git }: Repository): Promise<string> =>
  git.run(["rev-parse", "--show-object-format"], { detached: true });

/** The length of any version in the index tells it, which saves asking git. */
const hashAlgorithmBy = async (repository: Repository, version: string | undefined): Promise<string> =>
  version ? (/ \w{40}$/.test(version) ? "sha1" : "sha256") : hashAlgorithmOf(repository);

/** Reads the checkout, and writes nothing. `deep` are folders of the workspace, such as those that hold notes. */
export async function readCheckout(repository: Repository, deep: readonly string[] = []): Promise<CheckoutReading> {
  const { git, top, commonDir, gitDir } = repository;
  const list = (...args: string[]): Promise<string[]> => git.fields(["ls-files", "-z", ...args], { detached: true });
  const others = ["--others", "--exclude-standard"];
  const [entries, untracked, shallow, within, ref] = await Promise.all([
    git.run(["ls-files", "-z", "--stage", "--modified", "-v"], { detached: true }),
    list(...others),
    list(...others, "--ignored", "--directory"),
    deep.length > 0 ? list(...others, "--ignored", "--", ...repository.pathspecs(deep)) : [],
    listRefs(repository),
  ]);
  const bare = (path: string): string => path.replace(/\/$/, "");
  // A folder stands for its files only where they are not listed too. In order, they follow it.
  const ignored = [...new Set([...shallow, ...within])]
    .sort()
    .filter((path, at, all) => !(path.endsWith("/") && all[at + 1]?.startsWith(path)))
    .map(bare);
  const index = `\0${entries}`;
  const doubted = entriesIn(index, DOUBTED_ENTRY).map(({ path }) => path);
  const unknown = [...new Set([...untracked.map(bare), ...ignored, ...doubted])];
  const algorithm = await hashAlgorithmBy(repository, /^. (\d+ \w+)/.exec(entries)?.[1]);
  const read = (paths: Iterable<string>): Listing =>
    [...paths].flatMap((path): Listing => {
      const version = versionOnDisk(repository, path, algorithm);
      return version ? [[path, version]] : [];
    });
  const hooks = namesIn(join(commonDir, "hooks")).filter((name) => !name.endsWith(".sample"));
  const settings = [
    ...["config", "info/exclude", "info/attributes", ...hooks.map((name) => `hooks/${name}`)].map((name) =>
      join(commonDir, name),
    ),
    join(gitDir, "config.worktree"),
    ...globalSettings().map((file) => (existsSync(file) ? realpathSync(file) : file)),
  ].map((file) => relative(top, file).replaceAll(sep, "/"));
  return { index, unknown, onDisk: read(unknown), setting: read(settings), ref, ignored, deep: [...deep] };
}

export function stateOf({ index, unknown, onDisk, ...rest }: CheckoutReading): CheckoutState {
  // A modified file is listed a second time, with the tag C.
  const staged = entriesIn(index, ANY_ENTRY)
    .filter(({ stage, tag }) => stage === "0" && tag.toUpperCase() !== "C")
    .map(({ path, version }): Listing[number] => [path, version]);
  const unlisted = new Set(unknown);
  return { ...rest, staged, file: [...staged.filter(([path]) => !unlisted.has(path)), ...onDisk] };
}

export const readCheckoutState = async (repository: Repository, deep?: readonly string[]): Promise<CheckoutState> =>
  stateOf(await readCheckout(repository, deep));

/** The files that are not ignored, and whose content the index does not have. */
export function draftsIn({ index, onDisk, ignored }: CheckoutReading): Listing {
  const doubted = entriesIn(index, DOUBTED_ENTRY).filter(({ stage }) => stage === "0");
  const [staged, isIgnored] = [new Map(doubted.map(({ path, version }) => [path, version])), new Set(ignored)];
  return onDisk.filter(([path, version]) => version !== staged.get(path) && !isIgnored.has(path));
}

async function listRefs({ git }: Repository): Promise<Listing> {
  const ask = async (...args: string[]): Promise<string> => (await git.attempt(args, { detached: true })).stdout.trim();
  const format = "--format=%(HEAD)%(refname) %(objectname)";
  const named = await git.run(["for-each-ref", format, "refs/heads", "refs/tags", "refs/stash"], { detached: true });
  const refs = [...named.matchAll(/^.(\S+) (\S+)$/gm)].map(([, name = "", id = ""]): Listing[number] => [name, id]);
  const head =
    /^\*(\S+)/m.exec(named)?.[1] ??
    ((await ask("symbolic-ref", "--quiet", "HEAD")) || (await ask("rev-parse", "--verify", "--quiet", "HEAD")));
  const stashes = new Map(refs).has("refs/stash") ? await ask("rev-list", "--walk-reflogs", "refs/stash", "--") : "";
  return [
    ["HEAD", head],
    ...refs.filter(([name]) => name !== "refs/stash"),
    ...(stashes.match(/\w+/g) ?? []).map((id): Listing[number] => [`stash ${id}`, id]),
  ];
}

/** Undefined on a branch that has no commit yet. */
export function headCommit({ ref }: CheckoutState): string | undefined {
  const refs = new Map(ref);
  const head = refs.get("HEAD");
  return head?.startsWith("refs/") ? refs.get(head) : head || undefined;
}

export const stashesOf = ({ ref }: CheckoutState): string[] =>
  ref.flatMap(([name, id]) => (name.startsWith("stash ") ? id : []));

/** What differs now from an earlier survey. `now` is for a caller who needs that survey too. */
export async function changesSince(
  repository: Repository,
  earlier: CheckoutState,
  now?: CheckoutState,
): Promise<StateChange[]> {
  const later = now ?? (await readCheckoutState(repository, earlier.deep));
  const algorithm = await hashAlgorithmBy(repository, later.staged[0]?.[1]);
  return KINDS.flatMap((kind) => {
    const [old, fresh] = [new Map(earlier[kind]), new Map(later[kind])];
    // An edit of .gitignore can reveal or hide files that have not changed.
    const wasUnseen = (name: string): boolean =>
      kind === "file" && foldersAbove(name).some((folder) => old.get(folder) === OPAQUE_FOLDER);
    return [...new Set([...old.keys(), ...fresh.keys()])].sort().flatMap((name) => {
      const before = old.get(name);
      const after = fresh.get(name) ?? (kind === "file" ? versionOnDisk(repository, name, algorithm) : undefined);
      return before === after || (before === undefined && wasUnseen(name)) ? [] : { kind, name, before, after };
    });
  });
}
