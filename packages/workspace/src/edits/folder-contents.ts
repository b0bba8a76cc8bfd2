import { lstatSync } from "node:fs";
import { posix, resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import type { Workspace } from "../workspace.ts";
import type { Skipped } from "./import-sources.ts";

export interface FolderContents {
  /** What git tracks or would track, also where a sparse checkout leaves it off the disk. */
  shared: string[];
  /** What git ignores, and will ignore at its new path too. */
  ignored: string[];
  skipped: Skipped[];
}

/** Sorts what a folder holds by whether it moves with it. No move may turn an ignored file into one that git would add. */
export async function contentsOf(
  { repository, store }: Workspace,
  folder: string,
  movedPath: (path: string) => string,
): Promise<FolderContents> {
  const list = async (which: string): Promise<string[]> =>
    (await repository.listFiles(folder, "--others", which, "--exclude-standard")).map((path) =>
      path.replace(/\/$/, ""),
    );
  const statOf = (path: string) => lstatSync(resolve(repository.root, path), { throwIfNoEntry: false });
  const [seen, ignored] = await Promise.all([list("--cached"), list("--ignored")]);
  const dirty = new Set(store.status.dirty);
  const present = seen.filter((path) => statOf(path) || !dirty.has(path));
  const links = new Set([...present, ...ignored].filter((path) => statOf(path)?.isSymbolicLink()));
  const contents: FolderContents = {
    shared: present.filter((path) => !links.has(path)),
    ignored: [],
    skipped: present.flatMap((file) => (links.has(file) ? { file, reason: "a symlink" } : [])),
  };
  if (ignored.length === 0) return contents;

  const input = ignored.map((path) => `./${repository.toGit(path)}\0`).join("");
  const [rules, atTarget] = await Promise.all([
    repository.git.fields(["check-ignore", "-z", "--verbose", "--stdin"], { input }),
    repository.ignoredAmong(ignored.map(movedPath)).then((paths) => new Set(paths)),
  ]);
  for (const [at, file] of ignored.entries()) {
    const rule = repository.fromGit(posix.normalize(rules[4 * at] ?? ""));
    const ruleMoves = movedPath(rule) !== rule;
    if (!links.has(file) && (ruleMoves || atTarget.has(movedPath(file)))) contents.ignored.push(file);
    else if (!ruleMoves)
      contents.skipped.push({ file, reason: links.has(file) ? "a symlink" : "git ignores it only here" });
    else
      throw new FieldworkError("VALIDATION_ERROR", `The symlink ${file} would stay behind, and be ignored no longer.`, {
        file,
        hint: "Move it away first.",
      });
  }
  return contents;
}
