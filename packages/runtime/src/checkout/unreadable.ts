import type { FileRecord } from "@fieldwork/core";
import { treeChanges } from "@fieldwork/git";
import type { Dispatch } from "../dispatch.ts";
import { fieldFolders, mayReadFile } from "../file-access.ts";

/**
 * The files that are left out of a dispatch's private checkout: the notes and attachments that it may not read, and the
 * placement files that would reveal those notes.
 */
export async function unreadableFiles(dispatch: Dispatch): Promise<string[]> {
  const { repository, shared, start } = dispatch.run;
  const { canRead } = shared.accessOf(dispatch.member);
  const isReadable = (file: FileRecord): boolean => {
    if (file.chunk) return canRead(file.chunk.id);
    const [placed] = start.field.placedBy(file);
    return placed !== undefined && canRead(placed.placement.chunk_id) && canRead(placed.placement.scope_id);
  };
  const notes = start.records.all().filter((file) => file.chunk?.origin !== "folder" && !isReadable(file));
  const files = await treeChanges(repository, undefined, start.head ?? "", fieldFolders(start.layout));
  const attachments = files.filter(({ path }) => !start.layout.slotOf(path) && !mayReadFile(dispatch, path));
  return [...notes, ...attachments].map(({ path }) => path);
}
