import { type Field, KEY, RESERVED_FIELDS } from "@fieldwork/core";
import { randomName } from "@fieldwork/git";

/** Git rewrites a folder's listing for each commit below it, so wider fields keep records in `fields/_generated/`. */
const WIDE_FOLDER = 500;

/**
 * A new path for a generated record about `scope`. Its name is random, so that parallel work merges without conflict,
 * and two levels of folders keep each of them small.
 */
export function storagePath(
  field: Field,
  scopes: readonly string[],
  label: string,
  extension: string,
): { path: string; home?: string; name: string } {
  const home = scopes.map((id) => homeOf(field, id)).find((found) => found !== undefined);
  const name = randomName(12);
  const folder =
    home === undefined
      ? "_generated"
      : field.records.count(KEY.inside(home)) > WIDE_FOLDER
        ? `_generated/${home}`
        : `${home}/_generated`;
  return { path: `fields/${folder}/${name[0]}/${name[1]}/${label}-${name}${extension}`, home, name };
}

/** The field of notes that a chunk belongs to. */
export function homeOf(field: Field, id: string): string | undefined {
  const location = field.file(id)?.chunk.location;
  if (location === undefined) return undefined;
  const [first = "", second, third] = location.split("/");
  const home = first === "_generated" && third !== undefined && second?.length !== 1 ? second : first;
  return home === undefined || home.startsWith("_") || RESERVED_FIELDS.includes(home) ? undefined : home;
}
