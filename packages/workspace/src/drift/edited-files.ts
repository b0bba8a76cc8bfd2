import { existsSync, lstatSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HistoryStep } from "@fieldwork/drift/history/step";
import { configArgs, type Repository } from "@fieldwork/git";
import { OFFLINE } from "@fieldwork/git/history/partial-clone";
import { stepOfDiff } from "./read-steps.ts";

/** A file by its path from the top, and what it held before: a blob of git's, or a copy on disk. A new file has neither. */
export interface EditedFile {
  path: string;
  blob?: string;
  copy?: string;
}

const SETTINGS = configArgs("core.fsmonitor=false", "core.splitIndex=false", "core.hooksPath=/dev/null");

/**
 * The step from these files as they were to what is on disk, whatever has been staged or committed meanwhile. Git
 * compares them in an index and an object store of their own, so the repository gains nothing.
 */
export async function stepOfEdits(
  { git, top, commonDir }: Repository,
  edited: readonly EditedFile[],
): Promise<HistoryStep> {
  const folder = mkdtempSync(join(tmpdir(), "fieldwork-"));
  const envOf = (index: string): NodeJS.ProcessEnv => ({
    ...OFFLINE,
    GIT_INDEX_FILE: join(folder, index),
    GIT_OBJECT_DIRECTORY: folder,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, "objects")),
  });
  const stage = async (files: readonly EditedFile[], env: NodeJS.ProcessEnv): Promise<void> => {
    const copies = files.flatMap(({ copy }) => (copy ? `${JSON.stringify(copy)}\n` : [])).join("");
    const stored = await git.run(["hash-object", "-w", "--no-filters", "--stdin-paths"], { env, input: copies });
    const ids = stored.split("\n").reverse();
    const entries = files.map(({ path, blob, copy }) => (copy || blob ? `100644 ${blob ?? ids.pop()}\t${path}\0` : ""));
    await git.run([...SETTINGS, "update-index", "-z", "--index-info"], { env, input: entries.join("") });
  };
  const present = edited
    .map(({ path }) => ({ path, copy: join(top, path) }))
    .filter(({ copy }) => existsSync(copy) && lstatSync(copy).isFile());
  const [before, after] = [envOf("before"), envOf("after")];
  try {
    await stage(edited, before);
    await stage(present, after);
    const base = await git.run([...SETTINGS, "write-tree", "--missing-ok"], { env: before });
    // Git's blob and the file on disk may end their lines differently.
    return await stepOfDiff(git, [], ["--cached", "--ignore-cr-at-eol", base], after);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
