import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "@fieldwork/core";
import { pruneAbove } from "../checkout/files.ts";
import { namesIn } from "../disk.ts";
import { randomName } from "../random-name.ts";
import { type Backup, objectOf } from "./backup.ts";
import { hashAlgorithmOf, OPAQUE_FOLDER, type StateChange, versionOnDisk } from "./checkout-state.ts";

/**
 * The order of restoring. Settings come first, since git obeys them. New files are removed next, as they may occupy the
 * place of old ones.
 */
const rankOf = ({ kind, before }: StateChange): number => (kind === "setting" ? 0 : kind === "file" && !before ? 1 : 2);

/** Undoes these changes, which must be as the checkout has them now. Returns why, for each that it could not. */
export async function restoreChanges(
  backup: Backup,
  changes: readonly StateChange[],
): Promise<Map<StateChange, string>> {
  const { repository, folder } = backup;
  const { git } = repository;
  for (const pack of namesIn(folder).filter((name) => name.endsWith(".pack")))
    await git.run(["unpack-objects", "-q"], { input: readFileSync(join(folder, pack)) });
  const algorithm = await hashAlgorithmOf(repository);
  const staged = new Map(backup.before.staged);
  const failures = new Map<StateChange, string>();
  const attempt = (some: readonly StateChange[], work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((error) => {
      for (const change of some) failures.set(change, messageOf(error));
    });
  const tracked: StateChange[] = [];
  for (const change of changes.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    if (change.kind === "staged") continue;
    await attempt([change], async () => {
      if (change.kind === "ref") return restoreRef(backup, change);
      const file = resolve(repository.top, change.name);
      if (change.before === OPAQUE_FOLDER) throw new Error("What was in this folder was not kept.");
      if (versionOnDisk(repository, change.name, algorithm) === OPAQUE_FOLDER)
        throw new Error("A folder is there now.");
      if (change.kind === "file") requireNoLinkAbove(file);
      if (change.before === undefined) return remove(file, change.kind === "file" ? repository.top : dirname(file));
      if (change.before === staged.get(change.name)) return tracked.push(change);
      if (versionOnDisk(repository, backup.copyOf(change), algorithm) !== change.before)
        throw new Error("It was too large to copy, or could not be read.");
      return replace(file, backup.copyOf(change));
    });
  }
  const stage = (some: readonly StateChange[], env?: NodeJS.ProcessEnv): Promise<string> => {
    const entry = ({ name, before, after = "" }: StateChange): string =>
      `${before ?? after.replace(/^\d+/, "0")}\t${name}\0`;
    return git.run(["update-index", "-z", "--index-info"], { input: some.map(entry).join(""), env });
  };
  // Git writes tracked files itself, through the user's filters and with their line endings.
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  if (tracked.length > 0)
    await attempt(tracked, async () => {
      rmSync(env.GIT_INDEX_FILE, { force: true });
      await stage(tracked, env);
      await git.run(["checkout-index", "--all", "--force"], { env });
    });
  const entries = changes.filter(({ kind }) => kind === "staged");
  if (entries.length > 0) await attempt(entries, () => stage(entries));
  return failures;
}

function restoreRef({ repository: { git } }: Backup, { name, before = "", after = "" }: StateChange): Promise<string> {
  const reason = ["-m", "fieldwork restore"];
  if (name.startsWith("stash ")) return git.run(["stash", "store", ...reason, before]);
  if (name !== "HEAD") return git.run(["update-ref", ...reason, name, before, after]);
  return git.run(
    objectOf(before)
      ? ["update-ref", ...reason, "--no-deref", name, before]
      : ["symbolic-ref", ...reason, name, before],
  );
}

/** A write through a link would land on a file of which no copy is kept. */
function requireNoLinkAbove(file: string): void {
  let folder = dirname(file);
  while (!existsSync(folder)) folder = dirname(folder);
  if (realpathSync(folder) !== folder || !lstatSync(folder).isDirectory())
    throw new Error("A link or a file has taken the place of its folder.");
}

/** Removes a file, and the folders below `top` that this leaves empty. */
function remove(file: string, top: string): void {
  rmSync(file, { force: true });
  pruneAbove(file, top);
}

/** Replaces a file by a rename, since the present one may be a hard link that another backup shares. */
function replace(file: string, copy: string): void {
  const draft = join(dirname(file), `.${randomName(8)}.tmp`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    cpSync(copy, draft, { verbatimSymlinks: true, preserveTimestamps: true });
    if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) rmdirSync(file);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
