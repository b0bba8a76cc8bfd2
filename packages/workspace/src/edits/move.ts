import { existsSync, lstatSync } from "node:fs";
import { posix, resolve } from "node:path";
import {
  CONFIG_FILE,
  FieldworkError,
  isEngineRecord,
  lastSegment,
  MARKDOWN_EXTENSION,
  oneLine,
  parentOf,
  refusal,
} from "@fieldwork/core";
import { aliasesAmong } from "@fieldwork/git/checkout/case-aliases";
import { type FileCopy, throughSymlink } from "@fieldwork/git/checkout/files";
import { unportable } from "@fieldwork/store/file-names";
import type { Draft, Source } from "@fieldwork/store/plan/draft";
import { planMove } from "@fieldwork/store/plan/move";
import { lookUp } from "../lookup.ts";
import { type Workspace, workspacePath } from "../workspace.ts";
import { destination, fileIn, folderOnDisk, requireOpen, requireVacant } from "./destination.ts";
import { contentsOf } from "./folder-contents.ts";
import type { Skipped } from "./import-sources.ts";
import { type EditOptions, type Saved, type SaveOptions, saveDraft, workingSource } from "./save.ts";

export interface Moved extends Saved {
  id: string;
  from: string;
  /** What stays behind in a folder. */
  skipped: Skipped[];
}

/** Moves or renames a note, a folder or an attachment, and keeps every placement and link whole. */
export async function move(
  workspace: Workspace,
  reference: string,
  typed: string,
  options: EditOptions,
): Promise<Moved> {
  const source = await workingSource(workspace);
  const { field, layout } = source;
  const attachment = workspacePath(workspace, reference);
  if (isAttachment(workspace, source, attachment)) return moveAttachment(workspace, source, attachment, typed, options);
  const id = lookUp(workspace, source, reference);
  const file = field.file(id);
  const area = file && layout.slotOf(file.path)?.area;
  if (
    !file ||
    file.chunk.origin === "builtin" ||
    isEngineRecord(file.path) ||
    area === "pattern" ||
    Object.hasOwn(layout.mounts, file.chunk.location) ||
    Object.values(layout.mounts).includes(file.path)
  ) {
    throw new FieldworkError(
      "VALIDATION_ERROR",
      `${id} is built in, mounted, or kept in a fixed place, so it cannot be moved.`,
    );
  }
  const from = file.chunk.location;
  const to = newLocation(workspace, source, from, typed);
  if (to.startsWith(`${from}/`)) throw new FieldworkError("USAGE", `${id} cannot be moved into itself.`);
  if (field.resolve(to, "folder").length > 0)
    throw new FieldworkError("VALIDATION_ERROR", `${to} exists already.`, { hint: "Choose another name." });

  const [oldFolder, newFolder] = [folderOnDisk(source, from), folderOnDisk(source, to)];
  // A rule file's extension is part of its id.
  const extension = MARKDOWN_EXTENSION.exec(file.path)?.[0] ?? "";
  const newFile = fileIn(source, parentOf(to) ?? "", lastSegment(to) + extension).replace("//", "/");
  if (area === "mount" && extension === "" && !layout.slotOf(newFile))
    throw new FieldworkError("USAGE", `${newFile} would not be read.`, {
      hint: "Keep it in a mount, with its extension.",
    });
  const movedPath = (path: string): string => {
    if (`${path}/`.normalize().startsWith(`${oldFolder}/`.normalize()))
      return [newFolder, ...path.split("/").slice(oldFolder.split("/").length)].join("/");
    return path === file.path ? newFile : path;
  };
  const { shared, ignored, skipped } = await contentsOf(workspace, oldFolder, movedPath);
  const paths = [...new Set([...shared, ...ignored, ...(file.chunk.origin === "folder" ? [] : [file.path])])];
  const { draft, saved } = await moveFiles(workspace, source, paths, movedPath, `Move ${from} to ${to}`, {
    ...options,
    ignored: new Set(ignored.flatMap((path) => [path, movedPath(path)])),
  });
  return { id: draft.field.resolve(to, "folder")[0] ?? to, from: id, skipped, ...saved };
}

function isAttachment({ repository }: Workspace, { layout }: Source, path: string): boolean {
  if (layout.slotOf(path) || layout.locationOf(posix.dirname(path)) === undefined || path === CONFIG_FILE) return false;
  const file = resolve(repository.root, path);
  return existsSync(file) && !throughSymlink(repository, path) && lstatSync(file).isFile();
}

async function moveAttachment(
  workspace: Workspace,
  source: Source,
  from: string,
  typed: string,
  options: EditOptions,
): Promise<Moved> {
  const given = typed.includes("/") ? workspacePath(workspace, typed) : posix.join(posix.dirname(from), typed);
  const to = posix.extname(given) === "" ? posix.join(given, lastSegment(from)) : given;
  const fault = source.layout.slotOf(to) ? "it would become a note" : unportable(lastSegment(to));
  if (fault) throw new FieldworkError("USAGE", `${from} cannot be moved to ${to}: ${fault}.`);
  const folder = source.layout.locationOf(posix.dirname(to));
  if (folder === undefined)
    throw new FieldworkError("USAGE", `${to} is in no folder of a field.`, {
      hint: "Give a path under fields/, or in a mounted folder.",
    });
  requireOpen(source, folder);
  const movedPath = (path: string): string => (path === from ? to : path);
  return {
    id: to,
    from,
    skipped: [],
    ...(await moveFiles(workspace, source, [from], movedPath, `Move ${from} to ${to}`, options)).saved,
  };
}

async function moveFiles(
  workspace: Workspace,
  source: Source,
  paths: readonly string[],
  movedPath: (path: string) => string,
  message: string,
  options: SaveOptions,
): Promise<{ draft: Draft; saved: Saved }> {
  const origins = new Map(paths.map((path) => [movedPath(path), path]));
  const aliases = aliasesAmong(workspace.repository, [...origins].flat());
  const targets = [...origins.keys()].filter((path) => !aliases.has(path));
  requireVacant(workspace, targets);
  const records = paths.filter((path) => source.field.records.get(path));
  const problems = records.flatMap((path) => source.field.records.get(path)?.problems ?? []);
  if (problems.length > 0) throw refusal("A file cannot be moved until it is mended", problems);
  const others = paths.filter((path) => !source.field.records.get(path));
  const draft = planMove(source, new Map(records.map((path) => [path, movedPath(path)])), movedPath, others);
  const attachments = new Map<string, FileCopy | null>();
  for (const path of others) attachments.set(path, null).set(movedPath(path), { copyOf: path });
  return {
    draft,
    saved: await saveDraft(workspace, draft, oneLine(message, 200), { ...options, attachments, origins }),
  };
}

/** Like `mv`: into a folder that exists, or else to a new name. A bare new name stays in the same folder. */
function newLocation(workspace: Workspace, source: Source, from: string, typed: string): string {
  const { field, layout } = source;
  const name = typed
    .normalize()
    .replace(MARKDOWN_EXTENSION, "")
    .replace(/^fields\//, "");
  const byPath = layout.locationOf(workspacePath(workspace, typed));
  const isField = (location: string): boolean => field.resolve(location.split("/")[0] ?? "", "folder").length > 0;
  const location =
    byPath !== undefined && (typed.includes("/") ? !isField(name) : MARKDOWN_EXTENSION.test(typed)) ? byPath : name;
  const isFolder =
    !MARKDOWN_EXTENSION.test(typed) && field.resolve(location, "folder").some((id) => field.isFolder(id));
  if (typed.endsWith("/") || isFolder)
    return `${destination(workspace, source, isFolder ? location : typed)}/${lastSegment(from)}`;
  const parent = parentOf(from);
  return requireOpen(
    source,
    location.includes("/") || parent === undefined || location === byPath ? location : `${parent}/${location}`,
    from,
  );
}
