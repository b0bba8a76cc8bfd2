import { renamesSince } from "@fieldwork/git/history/renames";
import { RenameHistory } from "@fieldwork/workspace/edits/rename-history";
import { commitNamed } from "@fieldwork/workspace/workspace";
import type { Canvas, StateChoice } from "./canvas.ts";

/** The id that a note has in a state, if it has been renamed before or since. Otherwise it is the id given. */
export async function followMoves(canvas: Canvas, choice: StateChoice, id: string): Promise<string> {
  const [{ field }, today] = [await canvas.sceneOf(choice), await canvas.sceneOf({})];
  if (field.file(id)) return id;
  return canvas.fresh(async (workspace) => {
    const { layout, status } = workspace.store;
    let present = today.movedTo(id);
    if (!today.field.file(present)) {
      const location = (await RenameHistory.read(workspace, status.head, true)).of(present);
      present = (location && today.field.resolve(location, "folder")[0]) || present;
    }
    if (field.file(present)) return present;
    const path = today.field.file(present)?.path;
    if (choice.at === undefined || !status.head || !path) return id;
    const then = await commitNamed(workspace, choice.at);
    const renames = await renamesSince(workspace.repository, then, status.head, layout.roots);
    const [former = ""] = [...renames].find(([, to]) => to === path) ?? [];
    return field.records.get(former)?.chunk?.id ?? id;
  });
}
