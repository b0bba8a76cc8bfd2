import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { FieldworkError, messageOf, sha256 } from "@fieldwork/core";
import { aliasesAmong } from "../checkout/case-aliases.ts";
import { commitPaths, setEntries } from "../checkout/commit.ts";
import { type FileChanges, writeWorkingFiles } from "../checkout/files.ts";
import { type Flagged, setFlags } from "../checkout/index-flags.ts";
import { stagedChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { digestOnDisk, writingMark } from "./intent-files.ts";
import type { SaveIntent } from "./intent-schema.ts";
import { isCutShort, withIntent } from "./transaction.ts";

export interface CheckoutChange {
  files: FileChanges;
  /** The old path of each file that moves, by its new one. */
  origins: ReadonlyMap<string, string>;
  message: string;
  /** The paths to commit, if any. */
  staging: string[];
  flagged: Flagged;
  /** If git refuses the commit, the files are put back. */
  mustCommit?: boolean;
}

/** Stores what an undo needs: each old file, and the new text of a rewritten one, against which later edits show. */
function keepVersions(repository: Repository, { files, origins }: CheckoutChange): SaveIntent["files"] {
  const aliases = aliasesAmong(repository, files.keys());
  const befores = new Map([...files.keys()].map((at) => [at, aliases.has(at) ? null : digestOnDisk(repository, at)]));
  writeFileSync(writingMark(repository), "");
  return [...files].map(([path, content]) => {
    const [before = null, from] = [befores.get(path), origins.get(path)];
    if (before) copyFileSync(resolve(repository.root, path), join(repository.intentDir, before));
    if (content === null) return { path, before, after: null };
    if (typeof content === "object" && "copyOf" in content)
      return { path, from, before, after: digestOnDisk(repository, content.copyOf) };
    const [after, old] = [sha256(content), befores.get(from ?? path)];
    if (old && old !== after) writeFileSync(join(repository.intentDir, after), content);
    return { path, from, before, after };
  });
}

/** Writes files in the working tree, and commits those that are to be. Resolves to the commit, if there is one. */
export async function saveInCheckout(repository: Repository, change: CheckoutChange): Promise<string | undefined> {
  const { files, origins, message, staging, flagged, mustCommit } = change;
  const head = await repository.commitOf("HEAD");
  const aliases = aliasesAmong(repository, files.keys());
  const subject = message.split("\n")[0];
  const declare = () => ({ head, save: { subject, files: keepVersions(repository, change), staging } });
  const save = async (): Promise<string | undefined> => {
    await setFlags(repository, flagged, false);
    writeWorkingFiles(repository, files);
    rmSync(writingMark(repository));
    if (staging.length === 0) {
      await stageRenames(repository, new Map([...origins].filter(([to]) => aliases.has(to))));
      return undefined;
    }
    const commit = await commitPaths(repository, head, staging, `${message}\n`).catch((cause) => {
      if (isCutShort(repository, cause)) throw cause;
      const hint = mustCommit
        ? "Put right what git says, then try again."
        : "The change is in your working tree. Put right what git says, then commit it yourself.";
      throw new FieldworkError("GIT_FAILED", messageOf(cause), { hint, file: staging[0], cause });
    });
    await setFlags(repository, new Map([...flagged].filter(([path]) => files.get(path) !== null)), true);
    return commit;
  };
  return withIntent(repository, staging.length > 0, declare, save, mustCommit);
}

/** On a disk that ignores case, git sees a new spelling only in its index. As with `git mv`, each entry keeps its content. */
async function stageRenames(repository: Repository, origins: ReadonlyMap<string, string>): Promise<void> {
  if (origins.size === 0) return;
  const entries = new Map((await stagedChanges(repository, undefined)).map(({ path, after }) => [path, after]));
  const renames = [...origins].flatMap(([path, from]) => {
    const entry = entries.get(from);
    return entry
      ? [
          { path: from, before: entry },
          { path, after: entry },
        ]
      : [];
  });
  await setEntries(repository, renames);
}

/** Commits files that the person wrote. */
export async function commitAsTheyAre(
  repository: Repository,
  head: string | undefined,
  paths: readonly string[],
  message: string,
): Promise<string | undefined> {
  const staged = new Set((await stagedChanges(repository, head)).map(({ path }) => path));
  const staging = paths.filter((path) => !staged.has(path));
  const files = staging.map((path) => {
    const digest = digestOnDisk(repository, path);
    return { path, before: digest, after: digest };
  });
  const save = { subject: message.split("\n")[0], files, staging };
  return withIntent(
    repository,
    true,
    () => ({ head, save }),
    () => commitPaths(repository, head, paths, message),
  );
}
