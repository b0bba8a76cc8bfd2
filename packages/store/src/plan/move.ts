import { Transition } from "@fieldwork/core/transition";
import { Draft, type Source } from "./draft.ts";
import { editLinks, rebased, redirectReferences } from "./references.ts";

/**
 * Moves files, and rewrites every reference that would otherwise break or come to mean another chunk. `moves` maps
 * old paths to new ones; `movedPath` does the same for any path, attachments and folders included.
 */
export function planMove(
  source: Source,
  moves: ReadonlyMap<string, string>,
  movedPath: (path: string) => string,
): Draft {
  const { field: before, layout } = source;
  const draft = new Draft(source);
  const contents = [...moves].map(([from, to]) => [from, to, draft.read(from)] as const);
  for (const [from] of contents) draft.write(from, null);
  for (const [from, to, content] of contents) {
    const { chunk } = before.records.get(from) ?? {};
    const isEditable = chunk !== undefined && chunk.origin !== "broken";
    draft.write(
      to,
      isEditable
        ? editLinks(content, (form, target) => (form === "link" ? rebased(target, from, to, movedPath) : undefined))
        : content,
    );
  }

  const after = draft.field;
  const newId = (id: string): string | undefined => {
    const file = before.file(id);
    if (!file || file.chunk.origin === "builtin") return id;
    if (file.chunk.origin !== "folder") return after.records.get(moves.get(file.path) ?? file.path)?.chunk?.id;
    const location = layout.locationOf(movedPath(layout.folderOf(file.chunk.location)));
    return location === undefined ? undefined : after.resolve(location, "folder")[0];
  };
  const origins = new Map([...moves].map(([from, to]) => [to, from]));
  for (const path of new Transition(before, draft.entries).touched) {
    const file = after.records.get(path);
    if (!file) continue;
    redirectReferences(draft, file, (reference, via) => {
      const [meant, ...others] = before.resolve(reference, via, origins.get(path) ?? path);
      const id = meant === undefined || others.length > 0 ? undefined : newId(meant);
      return after.resolve(reference, via, path).join("\0") === id ? undefined : id;
    });
  }
  return draft;
}
