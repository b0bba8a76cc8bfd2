import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { FieldworkError, messageOf, type Problem } from "@fieldwork/core/errors";
import { digest } from "@fieldwork/core/fingerprint";
import { KEY, MARKDOWN_EXTENSION } from "@fieldwork/core/record";
import { Transition } from "@fieldwork/core/transition";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { parseFile } from "@fieldwork/store/format/parse";
import { splitDocument } from "@fieldwork/store/format/split";
import { decode, withLineFeeds } from "@fieldwork/store/format/text";
import { editChunk, writeChunk } from "@fieldwork/store/format/write";
import { isData } from "@fieldwork/store/format/yaml";
import { readCapped } from "@fieldwork/store/git/checkout";
import { readLog, trailerOf } from "@fieldwork/store/git/log";
import { Draft, type Source } from "@fieldwork/store/plan/draft";
import { editLinks, rebased } from "@fieldwork/store/plan/references";
import { oneLine } from "../describe.ts";
import type { Workspace } from "../workspace.ts";
import { destination, fileIn } from "./destination.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./edit.ts";
import { findSources, type Skipped } from "./import-sources.ts";

export interface ImportOptions extends EditOptions {
  field: string;
  split?: boolean;
  /** Replaces a note even if it was edited here, or came from elsewhere. */
  overwrite?: boolean;
}

export interface Imported extends Saved {
  field: string;
  imported: number;
  unchanged: number;
  skipped: Skipped[];
  /** Files whose front matter keys were kept as plain data, because they mean something else here. */
  adjusted: Skipped[];
}

/** One source file, and the files that it becomes. */
interface Document {
  file: string;
  path: string;
  content: string;
  moved: string[];
}

/** Copies markdown into a field. Repeating it brings in what changed at the source, and never overwrites a local edit. */
export async function importNotes(workspace: Workspace, typed: string, options: ImportOptions): Promise<Imported> {
  const { repository } = workspace;
  const source = await workingSource(workspace);
  const field = destination(workspace, source, options.field);
  const { sources, skipped } = findSources(resolve(workspace.cwd, typed), typed);
  if (sources.length === 0) throw new FieldworkError("NOT_FOUND", `${typed} holds no markdown file.`);
  // The commit names its source by a hash, which tells a repeat from a clash without publishing anybody's paths.
  const origin = digest(relative(repository.top, realpathSync(resolve(workspace.cwd, typed))), 12);
  const documents = new Map<string, Document>();
  for (const { file, disk } of sources) {
    // A folder that starts with an underscore would be storage here, and would place nothing.
    const path = fileIn(source, field, file.normalize().replace(/(?<=^|\/)_+(?=[^/]+\/)/g, ""));
    try {
      if (relative(repository.root, realpathSync(disk)).replaceAll(sep, "/").startsWith("fields/"))
        throw new Error("already in this workspace");
      if (documents.has(path)) throw new Error(`it would have the same name as ${documents.get(path)?.file}`);
      documents.set(path, { file, path, content: decode(readCapped(disk) ?? ""), moved: [] });
    } catch (error) {
      skipped.push({ file, reason: messageOf(error) });
    }
  }

  const mayReplace = options.overwrite ? () => true : await replaceable(workspace, source, field, origin);
  for (;;) {
    const draft = new Draft(source);
    const owners = new Map<string, Document>();
    const drop = (document: Document, reason: string): void => {
      if (documents.delete(document.path)) skipped.push({ file: document.file, reason });
    };
    for (const document of documents.values()) {
      const files = [...filesOf(source, document, options.split === true, mayReplace)].filter(
        ([path, content]) => !isSame(source, path, content),
      );
      const clash = files.find(([path]) => owners.has(path) || (source.read(path) !== undefined && !mayReplace(path)));
      if (clash) drop(document, `${clash[0]} was edited here or came from elsewhere; --overwrite replaces it`);
      else for (const [path, content] of files) owners.set(path, document) && draft.write(path, content);
    }
    const errors = new Transition(source.field, draft.entries).newErrors();
    const blamed = new Map(
      errors
        .toReversed()
        .flatMap((problem) =>
          owners.has(problem.file) ? [[owners.get(problem.file) as Document, problem] as const] : [],
        ),
    );
    for (const [document, problem] of blamed)
      if (!keepAsData(document, problem)) drop(document, `line ${problem.line}: ${problem.message}`);
    if (blamed.size > 0) continue;

    const written = [...new Set(owners.values())];
    const adjusted = written.flatMap(({ file, moved }) =>
      moved.length > 0 ? { file, reason: `kept ${moved.join(" and ")} as plain data, under \`body\`` } : [],
    );
    const message = `Import ${written.length} note${written.length === 1 ? "" : "s"} into ${oneLine(field, 100)}\n\nImported-From: ${origin}`;
    const counts = { imported: written.length, unchanged: documents.size - written.length };
    return { field, ...counts, skipped, adjusted, ...(await saveDraft(workspace, draft, message, options)) };
  }
}

function isSame(source: Source, path: string, content: string | null): boolean {
  const there = source.read(path);
  // Git may have changed the line endings on the way to the working tree.
  return (
    there !== undefined && content !== null && withLineFeeds(Buffer.from(there).toString()) === withLineFeeds(content)
  );
}

/** Whether a file is as the last import from this source left it. */
async function replaceable(
  { repository, store }: Workspace,
  { layout, field }: Source,
  location: string,
  origin: string,
): Promise<(path: string) => boolean> {
  const { head, dirty } = store.status;
  const paths = repository.pathspecs([layout.folderOf(location)]);
  const log =
    head && field.resolve(location, "folder").length > 0
      ? await readLog(repository, ["--no-merges", head, "--", ...paths])
      : [];
  const ours = new Map(
    log
      .toReversed()
      .flatMap((commit) => commit.changes.map(({ path }) => [path, trailerOf(commit, "Imported-From") === origin])),
  );
  for (const path of dirty) ours.delete(path);
  return (path) => ours.get(path) === true;
}

/** A split document stays in its file as the text of an ordered folder, which holds its parts. */
function filesOf(
  { field, layout }: Source,
  { path, content }: Document,
  split: boolean,
  mayReplace: (path: string) => boolean,
): Map<string, string | null> {
  const location = layout.slotOf(path)?.location ?? "";
  const parsed = parseFile(layout, path, content)?.record.chunk;
  const pieces =
    split && parsed?.origin !== "broken" && !/\/_index\.\w+$/.test(path) ? splitDocument(content) : undefined;
  const wasSplit = field.file(parsed?.id ?? "")?.chunk.spec?.ordered && !parsed?.spec?.ordered;
  const earlier = wasSplit ? field.records.find(KEY.inside(location)) : [];
  const unused = earlier.filter(
    (part) =>
      mayReplace(part.path) &&
      field.placedOnto(part.chunk?.id ?? "").length === 0 &&
      field.placementsOf(part.chunk?.id ?? "").every(({ kind, type }) => type === "instance" || kind === "link"),
  );
  const files = new Map<string, string | null>(unused.map((part) => [part.path, null]));
  if (!pieces) return files.set(path, content);

  files.set(path, editChunk(content, { spec: { ...parsed?.spec, ordered: true } }, { text: pieces.lead }));
  for (const [at, { name, text }] of pieces.parts.entries()) {
    const part = `${path.replace(MARKDOWN_EXTENSION, "")}/${name}.md`;
    const written = writeChunk({ instance: [{ scope: parsed?.id, seq: at + 1 }] }, text);
    files.set(
      part,
      editLinks(written, (form, target) => (form === "link" ? rebased(target, path, part) : undefined)),
    );
  }
  return files;
}

const KEYS_BY_PROBLEM: Record<string, string[]> = {
  "duplicate-id": ["id"],
  "duplicate-name": ["name"],
  "invalid-key": ["id", "name"],
  "invalid-spec": ["spec"],
  "unresolved-type": ["spec"],
  "invalid-placement": ["instance", "relates"],
  "broken-placement": ["instance", "relates"],
};

/** A document from elsewhere may use our reserved keys for its own ends. Moves the offending one under `body`. */
function keepAsData(document: Document, { code, message, line }: Problem): boolean {
  const front = code in KEYS_BY_PROBLEM ? readFrontMatter(document.content) : undefined;
  const present = (KEYS_BY_PROBLEM[code] ?? []).filter((each) => front && Object.hasOwn(front.data, each));
  const nearest = present
    .filter((each) => (front?.at(each).line ?? 0) <= line)
    .sort((a, b) => (front?.at(b).line ?? 0) - (front?.at(a).line ?? 0));
  const key = present.find((each) => message.startsWith(`\`${each}`)) ?? nearest[0] ?? present[0];
  if (!front || key === undefined) return false;
  const { body } = front.data;
  const escaped = isData(body) ? body : body === undefined ? {} : { body };
  document.content = editChunk(document.content, { [key]: undefined, body: { ...escaped, [key]: front.data[key] } });
  document.moved.push(`\`${key}\``);
  return true;
}
