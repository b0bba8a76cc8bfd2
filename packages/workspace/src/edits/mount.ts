import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CONFIG_FILE, descendants, FieldworkError, isDocument, oneLine, type Problem, validate } from "@fieldwork/core";
import { Git } from "@fieldwork/git";
import { readWorkingFile, throughSymlink } from "@fieldwork/git/checkout/files";
import { parseConfig } from "@fieldwork/store/config";
import { editYaml } from "@fieldwork/store/format/splice";
import { decode } from "@fieldwork/store/format/text";
import { isWorkspaceOwn } from "@fieldwork/store/layout";
import { Store } from "@fieldwork/store/store";
import { type Workspace, workspacePath } from "../workspace.ts";
import type { Skipped } from "./import-sources.ts";
import { leftOutOf } from "./left-out.ts";
import { type EditOptions, type Saved, saveApart } from "./save.ts";

export interface Mounted extends Saved {
  field: string;
  folder: string;
  chunks: number;
  /** The documents in it that are not read. */
  skipped: Skipped[];
  /** The errors in the folder's files. They are the person's own, so they do not stop the mount. */
  problems: Problem[];
}

/** Reads a folder or a file of this repository in place, as a field. None of its files changes. */
export async function mount(workspace: Workspace, typed: string, name: string, options: EditOptions): Promise<Mounted> {
  const { repository, store } = workspace;
  const [field, folder] = [name.normalize(), workspacePath(workspace, typed)];
  const refuse = (why: string, hint?: string): FieldworkError =>
    new FieldworkError("VALIDATION_ERROR", `${typed} cannot be mounted as ${field}: ${why}.`, { hint });
  const copyInstead = "Copy its notes in with `fieldwork import` instead.";
  const stat = statSync(resolve(repository.root, folder), { throwIfNoEntry: false });
  if (!stat?.isDirectory() && !(stat?.isFile() && isDocument(folder)))
    throw new FieldworkError("NOT_FOUND", `${typed} is neither a folder nor a document.`, {
      hint: "Name a folder of this repository, a markdown file, or an agent's rule file.",
    });
  if (repository.toGit(folder).startsWith("..")) throw refuse("it is outside this repository", copyInstead);
  if (throughSymlink(repository, folder)) throw refuse("it lies behind a symlink", copyInstead);
  const { mounts } = store.config;
  // Generated records go in fields/<field>/, so a name that differs only in case would collide on some disks.
  const { field: known } = await store.working();
  const namesakes = known.resolve(field, "link");
  if (mounts[field] !== folder && (Object.hasOwn(mounts, field) || namesakes.length > 0)) {
    throw refuse("a field has that name already", "Choose another name with --as.");
  }
  if (isWorkspaceOwn(`${folder}/`) && known.isFolder("patterns")) throw refuse("it is already part of the workspace");
  if (repository.toGit(folder).replace(/^\.?\/?$/, "") !== "") {
    const path = `./${repository.toGit(folder)}`;
    if ((await repository.git.attempt(["check-ignore", "-q", path])).status === 0)
      throw refuse("git ignores it", "To share its notes, copy them in with `fieldwork import --force`.");
    const inside = resolve(repository.root, stat.isFile() ? dirname(folder) : folder);
    const { stdout } = await new Git(inside).attempt(["rev-parse", "--show-toplevel"]);
    if (resolve(stdout.trim()) !== repository.top) throw refuse("it belongs to another repository", copyInstead);
  }

  const source = decode(readWorkingFile(repository, CONFIG_FILE) ?? "");
  const config = editYaml(source, { mounts: { ...mounts, [field]: folder } });
  parseConfig(config, repository.prefix);
  const saved = await saveApart(
    workspace,
    new Map(config === source ? [] : [[CONFIG_FILE, config]]),
    oneLine(`Mount ${folder} as ${field}`, 200),
    { ...options, edited: new Set([CONFIG_FILE]) },
  );

  const mounted = await Store.open(repository);
  try {
    const state = (await mounted.working()).field;
    const files = [...descendants(state, field)]
      .flatMap((id) => state.file(id) ?? [])
      .filter(({ chunk }) => chunk.origin !== "folder");
    return {
      field,
      folder,
      chunks: files.length,
      skipped: await leftOutOf(repository, mounted.layout, folder),
      problems: validate(state, files).filter(({ severity }) => severity === "error"),
      ...saved,
    };
  } finally {
    mounted.close();
  }
}
