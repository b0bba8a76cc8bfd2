import { copyFileSync, existsSync, lstatSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { FieldworkError, messageOf } from "@fieldwork/core/errors";
import { sha256 } from "@fieldwork/core/sha256";
import { type FileChanges, writeWorkingFiles } from "./checkout.ts";
import { commitPaths } from "./commit.ts";
import { isCutShort, withIntent } from "./intent.ts";
import { stagedChanges } from "./objects.ts";
import type { Repository } from "./repository.ts";
import type { Intent } from "./settle.ts";

export type Save = NonNullable<Intent["save"]>;

/** Null for anything but a regular file. */
export function digestOnDisk({ root }: Repository, path: string): string | null {
  const file = resolve(root, path);
  return existsSync(file) && lstatSync(file).isFile() ? sha256(readFileSync(file)) : null;
}

function keepOld(repository: Repository, files: FileChanges): Save["files"] {
  return [...files].map(([path, content]) => {
    const before = digestOnDisk(repository, path);
    if (before) copyFileSync(resolve(repository.root, path), join(repository.intentDir, before));
    if (content === null) return { path, before, after: null };
    const isCopy = typeof content === "object" && "copyOf" in content;
    return { path, before, after: isCopy ? digestOnDisk(repository, content.copyOf) : sha256(content) };
  });
}

/** Writes files in the working tree, and with a `message` commits them. Resolves to the commit, if there is one. */
export async function saveInCheckout(
  repository: Repository,
  files: FileChanges,
  message: string | undefined,
): Promise<string | undefined> {
  const staging = message ? [...files.keys()] : [];
  const head = await repository.commitOf("HEAD");
  const declare = (): Omit<Intent, "prefix"> => ({ head, save: { files: keepOld(repository, files), staging } });
  return withIntent(repository, message !== undefined, declare, async () => {
    writeWorkingFiles(repository, files);
    if (!message) return undefined;
    return commitPaths(repository, head, staging, message).catch((cause) => {
      if (isCutShort(repository, cause)) throw cause;
      const hint = "The change is in your working tree. Put right what git says, then commit it yourself.";
      throw new FieldworkError("GIT_FAILED", messageOf(cause), { hint, file: staging[0], cause });
    });
  });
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
  const save = { files, staging };
  return withIntent(
    repository,
    true,
    () => ({ head, save }),
    () => commitPaths(repository, head, paths, message),
  );
}
