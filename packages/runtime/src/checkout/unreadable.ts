import type { FileRecord } from "@fieldwork/core";
import { treeChanges } from "@fieldwork/git";
import type { Dispatch } from "../dispatch.ts";
import { fieldFolders, mayReadFile } from "../file-access.ts";

/** The files that are left out of a dispatch's private checkout. */
export async function unreadableFiles(dispatch: Dispatch): Promise<string[]> {
  return [...unreadableNotes(dispatch), ...(await unreadableAttachments(dispatch))];
}

/** The notes that it may not read, and the placement files that would tell of them. */
function unreadableNotes({ run: { shared, start }, member }: Dispatch): string[] {
  const { canRead } = shared.accessOf(member);
  const isReadable = (file: FileRecord): boolean => {
    if (file.chunk) return canRead(file.chunk.id);
    const [placed] = start.field.placedBy(file);
    return placed !== undefined && canRead(placed.placement.chunk_id) && canRead(placed.placement.scope_id);
  };
  return start.records
    .all()
    .filter((file) => file.chunk?.origin !== "folder" && !isReadable(file))
    .map(({ path }) => path);
}

async function unreadableAttachments(dispatch: Dispatch): Promise<string[]> {
  const { repository, start } = dispatch.run;
  const files = await treeChanges(repository, undefined, start.head ?? "", fieldFolders(start.layout));
  return files.map(({ path }) => path).filter((path) => !start.layout.slotOf(path) && !mayReadFile(dispatch, path));
}
