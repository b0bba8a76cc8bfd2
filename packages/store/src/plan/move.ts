import { posix } from "node:path";
import { type FileRecord, groupBy, lastSegment, MARKDOWN_EXTENSION, type Records, Transition } from "@fieldwork/core";
import { wikilinkReference } from "../format/parse.ts";
import { Draft, type Source } from "./draft.ts";
import { editPropertyLinks } from "./properties.ts";
import { editLinks, editPathLinks, type Redirect, rebased, redirectReferences, shortestName } from "./references.ts";

/**
 * Moves files, and rewrites every reference that would otherwise break or come to mean another chunk. `moves` maps
 * old paths to new ones; `movedPath` does the same for any path, attachments and folders included. `attachments`
 * are the old paths of the moved files that are no records.
 */
export function planMove(
  source: Source,
  moves: ReadonlyMap<string, string>,
  movedPath: (path: string) => string,
  attachments: readonly string[],
): Draft {
  const { field: before, layout } = source;
  const draft = new Draft(source);
  const contents = [...moves].map(([from, to]) => [from, to, draft.read(from)] as const);
  for (const [from] of contents) draft.write(from, null);
  for (const [from, to, content] of contents) {
    const { chunk } = before.records.get(from) ?? {};
    const isEditable = chunk !== undefined && chunk.origin !== "broken";
    draft.write(to, isEditable ? editPathLinks(content, (target) => rebased(target, from, to, movedPath)) : content);
  }

  followAttachments(draft, attachments, movedPath, new Set(moves.values()));

  const after = draft.field;
  const newId = (id: string): string | undefined => {
    const file = before.file(id);
    if (!file || file.chunk.origin === "builtin") return id;
    if (file.chunk.origin !== "folder") return after.records.get(moves.get(file.path) ?? file.path)?.chunk?.id;
    const location = layout.locationOf(movedPath(layout.folderOf(file.chunk.location)));
    return location === undefined ? undefined : after.resolve(location, "folder")[0];
  };
  const origins = new Map([...moves].map(([from, to]) => [to, from]));
  const redirectIn =
    (path: string): Redirect =>
    (reference, via) => {
      const [meant, ...others] = before.resolve(reference, via, origins.get(path) ?? path);
      const id = meant === undefined || others.length > 0 ? undefined : newId(meant);
      // A path in the old case still resolves here, but not on a git host or a docs site.
      const losesCase =
        via === "link" && before.resolve(reference, "folder").length > after.resolve(reference, "folder").length;
      return after.resolve(reference, via, path).join("\0") === id && !losesCase ? undefined : id;
    };
  for (const path of new Transition(before, draft.entries).touched) {
    const file = after.records.get(path);
    if (file) redirectReferences(draft, file, redirectIn(path));
  }
  for (const file of notesIn(after.records)) {
    editPropertyLinks(draft, file, after.records.body(file.path), (target) => {
      const id = redirectIn(file.path)(wikilinkReference(target), "wikilink");
      const chunk = id === undefined ? undefined : after.file(id)?.chunk;
      return chunk && shortestName(after, chunk.id, chunk.location, file.path);
    });
  }
  return draft;
}

/** Every note, with its body loaded. Links to attachments or in body keys are not indexed, so all must be searched. */
function notesIn(records: Records): FileRecord[] {
  const notes = records.all().filter(({ chunk }) => chunk && !chunk.origin);
  records.prefetch(
    [],
    notes.map(({ path }) => path),
  );
  return notes;
}

function followAttachments(
  draft: Draft,
  attachments: readonly string[],
  movedPath: (path: string) => string,
  rebasedAlready: ReadonlySet<string>,
): void {
  if (attachments.length === 0) return;
  const { records } = draft.field;
  const notes = notesIn(records);
  const extensions = [...new Set(attachments.map((path) => posix.extname(path)))];
  const byName = groupBy(attachments, (path) => lastSegment(path));
  /** An embed may name an attachment by any suffix of its path. */
  const embedded = (target: string): string | undefined => {
    const old = byName.get(lastSegment(target))?.find((path) => `/${path}`.endsWith(`/${target}`));
    if (old === undefined || `/${movedPath(old)}`.endsWith(`/${target}`)) return undefined;
    const { layout } = draft.source;
    const folder = layout.locationOf(posix.dirname(movedPath(old))) ?? "";
    return [...(target.includes("/") ? folder.split("/").slice(1) : []), lastSegment(movedPath(old))].join("/");
  };
  for (const file of notes) editPropertyLinks(draft, file, records.body(file.path), embedded);
  for (const file of notes.filter(({ path }) => extensions.some((end) => records.body(path).text?.includes(end)))) {
    const { path } = file;
    const linked = (target: string): string | undefined =>
      rebasedAlready.has(path) || MARKDOWN_EXTENSION.test(target) ? undefined : rebased(target, path, path, movedPath);
    draft.edit(file, (source) =>
      editLinks(source, (form, target) => (form === "link" ? linked(target) : embedded(target))),
    );
  }
}
