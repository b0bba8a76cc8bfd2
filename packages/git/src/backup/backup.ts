import { constants, cpSync, existsSync, linkSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { jsonIn } from "@fieldwork/core";
import { errorCode, filesIfSmall, namesIn, removeOlder, replaceFile, textIn } from "../disk.ts";
import type { Repository } from "../repository.ts";
import {
  type CheckoutState,
  changesSince,
  OPAQUE_FOLDER,
  readCheckoutState,
  type StateChange,
} from "./checkout-state.ts";

/** As long as git's reflog keeps a commit that no branch has. */
export const BACKUP_DAYS = 30;
/** Past these sizes a file gets a hard link in place of a copy, which outlasts its removal but not a write into it. */
const COPIED_BYTES = { each: 32 * 2 ** 20, all: 256 * 2 ** 20 };
/** An ignored folder with more entries than this holds packages or build products, and is not looked into. */
const SMALL_FOLDER = 500;

/** Changes that no program is blamed for: our own files and branches, and the scratch files of editors and servers. */
const NOISE = {
  file: /(?:^|\/)(?:\.fieldwork|\.idea|__pycache__|\.DS_Store|\.#[^/]*|\.[^/]*\.sw[a-p])(?:\/|$)/,
  ref: /^refs\/heads\/fieldwork\/(?:run|dispatch|queue|ledger)(?:\/|$)/,
};

const backupsFolder = ({ localDir }: Repository): string => join(localDir, "backups");

const isOnDisk = ({ kind }: StateChange): boolean => kind === "file" || kind === "setting";

export const changeKey = ({ kind, name }: StateChange): string => `${kind} ${name}`;

/** The id of the object that a version names, if it names one. */
export const objectOf = (version = ""): string | undefined => /^(?:1[02]0\d{3} )?([0-9a-f]{40,})$/.exec(version)?.[1];

/**
 * A checkout at one moment, with what it takes to put it back. It is a plain folder in the git directory, and no ref:
 * it holds drafts and ignored files, which no kind of push may reach.
 */
export class Backup {
  readonly folder: string;

  private constructor(
    readonly repository: Repository,
    readonly name: string,
    readonly before: CheckoutState,
  ) {
    this.folder = join(backupsFolder(repository), name);
  }

  /** `deep` are the workspace's folders in which every ignored file counts, however many there are. */
  static async take(repository: Repository, name: string, deep: readonly string[]): Promise<Backup> {
    removeOlder(backupsFolder(repository), BACKUP_DAYS * 24 * 3600 * 1000);
    const before = await readCheckoutState(repository, [...deep, ...(await smallIgnoredFolders(repository))]);
    const backup = new Backup(repository, name, before);
    mkdirSync(backup.folder, { recursive: true, mode: 0o700 });
    let room = COPIED_BYTES.all;
    for (const file of backup.#beyondGit())
      if (!NOISE.file.test(file.name))
        room -= copyOrLink(resolve(repository.top, file.name), backup.copyOf(file), Math.min(room, COPIED_BYTES.each));
    replaceFile(join(backup.folder, "before.json"), JSON.stringify(before));
    return backup;
  }

  /** Oldest first. */
  static names(repository: Repository): string[] {
    const timeOf = (name: string): number =>
      lstatSync(join(backupsFolder(repository), name, "before.json"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return namesIn(backupsFolder(repository))
      .filter(timeOf)
      .sort((a, b) => timeOf(a) - timeOf(b));
  }

  static open(repository: Repository, name: string): Backup {
    // Only this class writes these files, and only whole.
    return new Backup(
      repository,
      name,
      jsonIn(textIn(join(backupsFolder(repository), name, "before.json"))) as CheckoutState,
    );
  }

  /** The settings and files whose earlier bytes git did not have. */
  *#beyondGit(): Generator<StateChange> {
    const staged = new Map(this.before.staged);
    for (const kind of ["setting", "file"] as const)
      for (const [name, version] of this.before[kind])
        if (version !== OPAQUE_FOLDER && version !== staged.get(name)) yield { kind, name };
  }

  /** Where the earlier bytes of a file lie, if git did not have them. */
  copyOf({ kind, name }: StateChange): string {
    return kind === "setting"
      ? join(this.folder, "settings", encodeURIComponent(name))
      : join(this.folder, "files", name);
  }

  /** The changed files whose present bytes neither this backup nor git holds. */
  unkeptAmong(changes: readonly StateChange[]): StateChange[] {
    const staged = new Map(this.before.staged);
    const isKept = (change: StateChange): boolean =>
      change.after === staged.get(change.name) ||
      lstatSync(this.copyOf(change), { throwIfNoEntry: false }) !== undefined;
    return changes.filter(
      (change) => isOnDisk(change) && change.after && change.after !== OPAQUE_FOLDER && !isKept(change),
    );
  }

  /** The changes found when the backup was closed. Undefined if its command was killed before that. */
  get recorded(): StateChange[] | undefined {
    return jsonIn(textIn(join(this.folder, "changes.json"))) as StateChange[] | undefined;
  }

  /** The files that are gone from the checkout, of which this backup may hold the only copy. */
  get lost(): string[] {
    const isGone = ({ name }: StateChange): boolean => !existsSync(resolve(this.repository.top, name));
    return (this.recorded ?? [])
      .filter((change) => isOnDisk(change) && isGone(change) && existsSync(this.copyOf(change)))
      .map(({ name }) => name);
  }

  /**
   * How the checkout differs from the backup now. After `close`, only the answers for `recorded` names are valid. New
   * refs are left out, since they destroy nothing.
   */
  async changes(now?: CheckoutState): Promise<StateChange[]> {
    return (await changesSince(this.repository, this.before, now)).filter(({ kind, name, before }) =>
      kind === "ref" ? before !== undefined && !NOISE.ref.test(name) : kind !== "file" || !NOISE.file.test(name),
    );
  }

  /** The branches, tags and stashes that the backup lacks. */
  newRefs(now: CheckoutState): string[] {
    const known = new Map(this.before.ref);
    return now.ref.flatMap(([name]) => (known.has(name) || NOISE.ref.test(name) ? [] : name));
  }

  /** Keeps only what it takes to undo these changes, and nothing if there are none. */
  async close(changes: readonly StateChange[]): Promise<void> {
    if (changes.length === 0) return rmSync(this.folder, { recursive: true, force: true });
    replaceFile(join(this.folder, "changes.json"), JSON.stringify(changes), { flush: true });
    const changed = new Set(changes.map(changeKey));
    for (const file of this.#beyondGit()) if (!changed.has(changeKey(file))) rmSync(this.copyOf(file), { force: true });
    const names = new Set(changes.map(({ name }) => name));
    const only = (kind: StateChange["kind"]): CheckoutState["file"] =>
      this.before[kind].filter(([name]) => names.has(name));
    const rest: CheckoutState = { ...this.before, file: only("file"), staged: only("staged"), ignored: [] };
    replaceFile(join(this.folder, "before.json"), JSON.stringify(rest), { flush: true });
    // Git may collect a commit that has lost its branch, or a blob that has left the index, at any time.
    const objects = changes.flatMap(({ kind, before }) =>
      kind === "ref" || kind === "staged" ? (objectOf(before) ?? []) : [],
    );
    if (objects.length === 0) return;
    const safe = [...(await this.repository.refs()).values()].map((id) => `^${id}`);
    await this.repository.git.attempt(["pack-objects", "-q", "--revs", join(this.folder, "objects")], {
      input: `${[...objects, ...safe].join("\n")}\n`,
      detached: true,
    });
  }
}

/** Copies a file, or hard-links it if it is over `mostBytes`. Returns the disk space used. */
function copyOrLink(file: string, copy: string, mostBytes: number): number {
  try {
    const { size } = lstatSync(file);
    mkdirSync(dirname(copy), { recursive: true });
    if (size > mostBytes) linkSync(file, copy);
    else cpSync(file, copy, { verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE });
    return size > mostBytes ? 0 : size;
  } catch (error) {
    // A file that has just gone or cannot be read is no reason to stop. Restoring names it if it is ever needed.
    if (errorCode(error) === "ENOSPC") throw error;
    return 0;
  }
}

async function smallIgnoredFolders(repository: Repository): Promise<string[]> {
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const isSmall = (folder: string): boolean => filesIfSmall(repository.top, folder, SMALL_FOLDER) !== undefined;
  return (await repository.git.fields(listing, { detached: true }))
    .filter(
      (path) => path.endsWith("/") && !NOISE.file.test(path) && !/(?:^|\/)node_modules\//.test(path) && isSmall(path),
    )
    .map((path) => repository.fromGit(path.slice(0, -1)) || ".");
}
