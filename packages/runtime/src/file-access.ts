import { posix } from "node:path";
import { type Field, parentOf } from "@fieldwork/core";
import type { Layout } from "@fieldwork/store/layout";
import type { Dispatch } from "./dispatch.ts";
import { holdsWorkspace } from "./process/confine.ts";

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

/** Whether the person has granted this path. A child inherits no such grant. */
export const isGranted = ({ run, parent }: Dispatch, path: string): boolean =>
  !parent && (run.settings.paths ?? []).some((granted) => isUnder(path, granted));

/** Code is always readable. A note or attachment, even a deleted one, is readable if its scope is. */
export function mayReadFile({ run: { shared, start, settings }, member, parent }: Dispatch, path: string): boolean {
  const { layout } = start;
  const [field, { canRead }] = [shared.fieldOf(member), shared.accessOf(member)];
  const [id, slot] = [field.records.get(path)?.chunk?.id, layout.slotOf(path)];
  if (id !== undefined) return canRead(id);
  if (slot) {
    let folder = slot.parent;
    while (folder !== undefined && field.resolve(folder, "folder").length === 0) folder = parentOf(folder);
    return folder !== undefined && field.resolve(folder, "folder").every(canRead);
  }
  const homes = fieldFolders(layout);
  if (!homes.some((home) => isUnder(path, home)) || posix.dirname(path) === "fields") return true;
  const scope = scopeAround(path, layout, field);
  if (scope !== undefined && member.rights.hides?.(field.lineage(scope), true)) return false;
  // A granted path inside a field grants its files. One above the fields, such as `.`, grants only code.
  const pointsAt = (granted: string): boolean =>
    granted !== "fields" && homes.some((home) => isUnder(granted, home)) && isUnder(path, granted);
  return (scope !== undefined && canRead(scope)) || (!parent && (settings.paths ?? []).some(pointsAt));
}
