import { ENGINE_FIELDS, FieldworkError, KEY, lastSegment, parentOf } from "@fieldwork/core";
import { unportable } from "@fieldwork/store/file-names";
import type { Source } from "@fieldwork/store/plan/draft";
import { meanings } from "../lookup.ts";
import type { Workspace } from "../workspace.ts";

const CLOSED: readonly string[] = [...ENGINE_FIELDS, "core", "patterns"];

/** The location of the folder that a person names for new files. It need not exist yet. */
export function destination(workspace: Workspace, source: Source, typed: string): string {
  const { field } = source;
  const name = typed
    .normalize()
    .replace(/(?<=.)\/$/, "")
    .replace(/^fields\//, "");
  // A bare name makes a field of that name, even where a note deeper down happens to be called the same.
  const isPath = name.includes("/") || name.startsWith(".");
  const [id, ...others] = isPath ? meanings(workspace, source, typed) : [name];
  const known = id !== undefined && others.length === 0 ? field.file(id)?.chunk.location : undefined;
  return requireOpen(source, known ?? name);
}

/**
 * Refuses a location that is reserved, or that some system could not store. Folders that exist keep their names.
 * `vacated` is the location of the chunk that is moving there, which cannot clash with itself.
 */
export function requireOpen({ field, layout }: Source, location: string, vacated?: string): string {
  const segments = location.split("/");
  const exists = (depth: number): boolean => field.resolve(segments.slice(0, depth + 1).join("/"), "folder").length > 0;
  const fault = CLOSED.includes(segments[0] ?? "")
    ? "that name is reserved"
    : segments
        .map((segment, depth) => (exists(depth) ? undefined : (unportable(segment) ?? caseTwin(depth))))
        .find(Boolean);
  function caseTwin(depth: number): string | undefined {
    const isItself = (id: string): boolean =>
      depth === segments.length - 1 && field.file(id)?.chunk.location === vacated;
    const twin = field.resolve(segments.slice(0, depth + 1).join("/"), "link").find((id) => !isItself(id));
    return twin && `it differs from ${twin} only in case, which some disks cannot tell apart`;
  }
  if (!fault && layout.locationOf(layout.folderOf(location)) === location && !/\/_generated(?:\/|$)/.test(location))
    return location;
  throw new FieldworkError("USAGE", `Notes cannot go in "${location}": ${fault ?? "it is no folder of a field"}.`, {
    hint: "Choose another name. `fieldwork scope` lists the fields.",
  });
}

export function fileIn(source: Source, location: string, name: string): string {
  return `${folderOnDisk(source, location)}/${name}`.replace(/^\.\//, "");
}

/** Locations are in NFC, but a folder may be spelled in NFD, and most disks would take the two for different folders. */
export function folderOnDisk(source: Source, location: string): string {
  const folder = source.layout.folderOf(location);
  if (folder === folder.normalize("NFD")) return folder;
  const fileUnder = (scope: string): string | undefined => {
    const [member] = source.field.records.find(KEY.inside(scope));
    return member?.chunk?.origin === "folder" ? fileUnder(member.chunk.location) : member?.path;
  };
  const [path, parent] = [fileUnder(location), parentOf(location)];
  if (path !== undefined) return path.split("/", folder.split("/").length).join("/");
  return parent === undefined ? folder : fileIn(source, parent, lastSegment(location));
}

/** Refuses if something already lies at one of these paths. */
export function requireVacant({ repository }: Workspace, paths: readonly string[]): void {
  const file = paths.find((path) => repository.isOnDisk(path));
  if (file)
    throw new FieldworkError("VALIDATION_ERROR", `${file} exists already.`, { file, hint: "Choose another name." });
}
