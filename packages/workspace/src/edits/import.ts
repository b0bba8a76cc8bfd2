import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import {
  digest,
  FieldworkError,
  firstOf,
  KEY,
  LIMITS,
  MARKDOWN_EXTENSION,
  memo,
  oneLine,
  type Position,
  type Problem,
  plural,
  Transition,
  tailOf,
} from "@fieldwork/core";
import { readLog, trailerOf } from "@fieldwork/git";
import { readCapped } from "@fieldwork/git/checkout/files";
import { flaggedAmong } from "@fieldwork/git/checkout/index-flags";
import { unsavedAmong } from "@fieldwork/git/checkout/unsaved";
import { parseFile } from "@fieldwork/store/format/parse";
import { splitDocument, withDefinitions } from "@fieldwork/store/format/split";
import { withLineFeeds } from "@fieldwork/store/format/text";
import { editChunk, writeChunk } from "@fieldwork/store/format/write";
import { Draft, type Source } from "@fieldwork/store/plan/draft";
import { editPathLinks, rebased } from "@fieldwork/store/plan/references";
import type { Workspace } from "../workspace.ts";
import { destination } from "./destination.ts";
import { type ImportedDocument, readDocuments } from "./import-documents.ts";
import { keepAsData, keepSharedAsData } from "./import-keys.ts";
import { type FoundSources, findSources, type Skipped } from "./import-sources.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./save.ts";

export interface ImportOptions extends EditOptions {
  field: string;
  split?: boolean;
  /** Replaces a note even if it was edited here, or came from elsewhere. */
  overwrite?: boolean;
  /** Takes the source even if git ignores it as a whole. */
  force?: boolean;
}

export interface Imported extends Saved {
  field: string;
  imported: number;
  unchanged: number;
  attachments: number;
  skipped: Skipped[];
  /** Files whose front matter keys were kept as plain data, because they mean something else here. */
  adjusted: Skipped[];
}

/** What has become of a path since the last import from one source. */
interface History {
  /** It is as that import left it. */
  mayReplace(path: string): boolean;
  /** That import wrote it, and somebody has changed, moved or removed it. */
  wasTakenOver(path: string): boolean;
}

/** Copies markdown into a field. Repeating it brings in what changed at the source, and never overwrites a local edit. */
export async function importNotes(workspace: Workspace, typed: string, options: ImportOptions): Promise<Imported> {
  const { repository } = workspace;
  const source = await workingSource(workspace);
  const field = destination(workspace, source, options.field);
  const found = await findSources(resolve(workspace.cwd, typed), typed, options.force);
  if (found.notes.length === 0) {
    const others = [
      ...found.skipped.map(({ file, reason }) => `${file} (${reason})`),
      ...found.others.map(({ file }) => file),
    ];
    const only = others.length > 0 ? ` to import, only ${firstOf(others)}` : "";
    throw new FieldworkError("NOT_FOUND", `${typed} holds no markdown file${only}.`, {
      hint: "Name a .md file, or a folder that holds some. Hidden folders are not searched.",
    });
  }
  // The commit names its source by a hash, which tells a repeat from a clash without publishing anybody's paths.
  const origin = digest(relative(repository.top, realpathSync(resolve(workspace.cwd, typed))), 12);
  const { documents, skipped } = readDocuments(workspace, source, field, found);
  keepSharedAsData(source.layout, documents.values());
  const history = options.overwrite ? OVERWRITING : await historyOf(workspace, source, field, origin);
  const names = new Set([...documents.keys()].map((path) => tailOf(path)));
  const targets = [...documents.values()].flatMap(({ path, attachments }) => [
    path,
    ...attachments.map((each) => each.path),
  ]);
  const ignored = new Set(await repository.ignoredAmong(targets));
  // With every note ignored there is nothing to go on with, and saving refuses.
  if ([...documents.keys()].every((path) => ignored.has(path))) ignored.clear();
  const objection = (path: string): string | undefined => {
    if (ignored.has(path)) return "git ignores it in this repository";
    if (source.read(path) === undefined)
      return history.wasTakenOver(path) ? `${path} was moved or removed here; --overwrite brings it back` : undefined;
    return history.mayReplace(path)
      ? undefined
      : `${path} was edited here or came from elsewhere; --overwrite replaces it`;
  };
  const drop = ({ path, file }: ImportedDocument, reason: string, at?: Position): void => {
    if (documents.delete(path)) skipped.push({ file, reason, ...at });
  };

  // Each round mends or drops every document that has an error, until none has.
  for (;;) {
    const draft = new Draft(source);
    const owners = new Map<string, ImportedDocument>();
    const held = new Map<ImportedDocument, string>();
    for (const document of documents.values()) {
      const files = [...filesOf(source, document, options.split ? names : undefined, history.mayReplace)].filter(
        ([path, content]) => !isSame(source, path, content),
      );
      const clash = files.map(([path]) => (owners.has(path) ? `${path} is taken` : objection(path))).find(Boolean);
      if (clash) held.set(document, clash);
      else for (const [path, content] of files) owners.set(path, document) && draft.write(path, content);
    }
    const blamed = new Map<ImportedDocument, Problem[]>();
    for (const problem of new Transition(source.field, draft.entries).newErrors()) {
      const owner = owners.get(problem.file);
      if (owner) memo(blamed, owner, () => []).push(problem);
    }
    for (const [document, [problem]] of blamed) {
      if (problem && !keepAsData(document, problem))
        drop(document, problem.message, { line: problem.line, column: problem.column });
    }
    if (blamed.size > 0) continue;

    for (const [document, reason] of held) drop(document, reason);
    const attachments = attachmentsOf(source, found, [...documents.values()], objection);
    const written = [...new Set(owners.values())];
    const adjusted = written.flatMap(({ file, moved }) =>
      moved.length > 0 ? { file, reason: `kept ${moved.join(" and ")} as plain data, under \`body\`` } : [],
    );
    const message = `Import ${plural(written.length, "note")} into ${oneLine(field, 100)}\n\nImported-From: ${origin}`;
    const discarded = options.overwrite ? workspace.store.status.dirty : [];
    const saving = { ...options, attachments: attachments.files, discarded };
    return {
      field,
      imported: written.length,
      unchanged: documents.size - written.length,
      attachments: attachments.files.size,
      skipped: [...skipped, ...attachments.skipped, ...found.skipped],
      adjusted,
      ...(await saveDraft(workspace, draft, message, saving)),
    };
  }
}

/** Of the files that are no notes, only those that a note uses come along. */
function attachmentsOf(
  source: Source,
  { others }: FoundSources,
  documents: readonly ImportedDocument[],
  objection: (path: string) => string | undefined,
): { files: Map<string, Uint8Array>; skipped: Skipped[] } {
  const used = new Map(documents.flatMap(({ attachments }) => attachments.map(({ file, path }) => [file, path])));
  const files = new Map<string, Uint8Array>();
  const skipped: Skipped[] = [];
  for (const { file, disk } of others) {
    const path = used.get(file);
    const bytes = path === undefined ? undefined : readCapped(disk);
    if (path === undefined || !bytes) skipped.push({ file, reason: "not markdown" });
    else if (bytes.length > LIMITS.fileBytes)
      skipped.push({ file, reason: `larger than ${LIMITS.fileBytes / 2 ** 20} MB` });
    else if (source.read(path) === undefined || !bytes.equals(Buffer.from(source.read(path) ?? ""))) {
      const reason = objection(path);
      if (reason) skipped.push({ file, reason });
      else files.set(path, bytes);
    }
  }
  return { files, skipped };
}

function isSame(source: Source, path: string, content: string | null): boolean {
  const there = source.read(path);
  // Git may have changed the line endings on the way to the working tree.
  return (
    there !== undefined && content !== null && withLineFeeds(Buffer.from(there).toString()) === withLineFeeds(content)
  );
}

const OVERWRITING: History = { mayReplace: () => true, wasTakenOver: () => false };

async function historyOf(
  { repository, store }: Workspace,
  { layout, field }: Source,
  location: string,
  origin: string,
): Promise<History> {
  const { head, dirty } = store.status;
  const paths = repository.pathspecs([layout.folderOf(location)]);
  const log =
    head && field.resolve(location, "folder").length > 0
      ? await readLog(repository, ["--no-merges", head, "--", ...paths])
      : [];
  const [ours, ever] = [new Set<string>(), new Set<string>()];
  for (const commit of log.toReversed()) {
    const isImport = trailerOf(commit, "Imported-From") === origin;
    for (const { path } of commit.changes) {
      if (isImport) for (const paths of [ours, ever]) paths.add(path);
      else ours.delete(path);
    }
  }
  const edited = await flaggedAmong(repository, [...ours]).then((files) => unsavedAmong(repository, [...files.keys()]));
  for (const path of [...dirty, ...edited.map(({ path }) => path)]) ours.delete(path);
  return { mayReplace: (path) => ours.has(path), wasTakenOver: (path) => ever.has(path) && !ours.has(path) };
}

/** A split document stays in its file as the text of an ordered folder, which holds its parts. */
function filesOf(
  { field, layout }: Source,
  { path, content }: ImportedDocument,
  takenNames: ReadonlySet<string> | undefined,
  mayReplace: (path: string) => boolean,
): Map<string, string | null> {
  const location = layout.slotOf(path)?.location ?? "";
  const parsed = parseFile(layout, path, content)?.record.chunk;
  const isSplittable = takenNames && parsed?.origin !== "broken" && !/\/_index\.\w+$/.test(path);
  const cut = isSplittable ? splitDocument(content, takenNames) : undefined;
  const pieces = cut && withDefinitions(cut);
  const wasSplit = field.file(parsed?.id ?? "")?.chunk.spec?.ordered && !parsed?.spec?.ordered;
  const earlier = wasSplit ? field.records.find(KEY.inside(location)) : [];
  const unused = earlier.filter(
    (part) =>
      mayReplace(part.path) &&
      field.placedOnto(part.chunk?.id ?? "").length === 0 &&
      field.placedFrom(part.chunk?.id ?? "").every(({ file }) => file.path === part.path),
  );
  const files = new Map<string, string | null>(unused.map((part) => [part.path, null]));
  if (!pieces) return files.set(path, content);

  files.set(path, editChunk(content, { spec: { ...parsed?.spec, ordered: true } }, { text: pieces.lead }));
  for (const [at, { name, text }] of pieces.parts.entries()) {
    const part = `${path.replace(MARKDOWN_EXTENSION, "")}/${name}.md`;
    const written = writeChunk({ instance: [{ scope: parsed?.id, seq: at + 1 }] }, text);
    const relinked = editPathLinks(written, (target) => rebased(target, path, part));
    files.set(part, relinked);
  }
  return files;
}
