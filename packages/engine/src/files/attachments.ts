import { posix } from "node:path";
import type { Field } from "@fieldwork/core/field";
import type { Layout } from "@fieldwork/store/layout";
import { holdsWorkspace } from "../run/confine.ts";

/** Whether `path` is `folder` or lies in it. */
export const isUnder = (path: string, folder: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

/** The folders in which any file belongs to a field. A mount of the whole workspace holds code too, so it is not one. */
export function fieldFolders({ mounts }: Layout): string[] {
  return ["fields", ...Object.values(mounts).filter((folder) => !holdsWorkspace(folder))];
}

/** An attachment belongs with the notes around it: this is the nearest folder above it that is a scope. */
export function scopeAround(path: string, layout: Layout, field: Field): string | undefined {
  const home = fieldFolders(layout).find((folder) => isUnder(path, folder));
  if (home === undefined) return undefined;
  for (let folder = posix.dirname(path); folder !== "fields" && isUnder(folder, home); folder = posix.dirname(folder)) {
    const location = layout.locationOf(folder);
    const [scope] = location === undefined ? [] : field.resolve(location, "folder");
    if (scope !== undefined) return scope;
  }
  return undefined;
}
