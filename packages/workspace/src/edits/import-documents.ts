import { realpathSync } from "node:fs";
import { posix, relative, sep } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { lastSegment, MARKDOWN_EXTENSION, memo, messageOf } from "@fieldwork/core";
import { readCapped } from "@fieldwork/git/checkout/files";
import { portable } from "@fieldwork/store/file-names";
import { ATTACHMENT } from "@fieldwork/store/format/parse";
import { decode, unlessMalformed } from "@fieldwork/store/format/text";
import type { Source } from "@fieldwork/store/plan/draft";
import { editLinks, rebased } from "@fieldwork/store/plan/references";
import type { Workspace } from "../workspace.ts";
import { fileIn } from "./destination.ts";
import type { FoundSources, Skipped, SourceFile } from "./import-sources.ts";

/** One source file, and the path that it gets. */
export interface ImportedDocument {
  file: string;
  path: string;
  content: string;
  /** The keys that were put under `body`. */
  moved: string[];
  /** The files that it shows or links to, other than notes. */
  attachments: (SourceFile & { path: string })[];
}

/** Renames folders that start with an underscore, which are storage in a workspace and would place nothing. */
function pathHere(file: string): string {
  return file
    .normalize()
    .replace(/(?<=^|\/)_+(?=[^/]+\/)/g, "")
    .split("/")
    .map(portable)
    .join("/");
}

/** Reads the notes that were found, by their new paths. Where a name has to change, the links to it follow. */
export function readDocuments(
  { repository }: Workspace,
  source: Source,
  field: string,
  { notes, others }: FoundSources,
): { documents: Map<string, ImportedDocument>; skipped: Skipped[] } {
  const known = new Set([...notes, ...others].map(({ file }) => file));
  const byName = new Map<string, SourceFile[]>();
  const nameOf = (file: string): string => lastSegment(file).normalize().toLowerCase().replace(MARKDOWN_EXTENSION, "");
  const spelling = (file: string): string => `/${file.normalize().toLowerCase().replace(MARKDOWN_EXTENSION, "")}`;
  const renamed = notes.filter(({ file }) => pathHere(file) !== file.normalize());
  for (const each of [...renamed, ...others]) memo(byName, nameOf(each.file), () => []).push(each);
  const followed = (path: string): string => (known.has(path) || known.has(`${path}.md`) ? pathHere(path) : path);

  const read = ({ file, disk }: SourceFile, path: string): ImportedDocument => {
    const document: ImportedDocument = {
      file,
      path,
      content: decode(readCapped(disk) ?? ""),
      moved: [],
      attachments: [],
    };
    // Validation reports broken front matter, with its line.
    const relinked = unlessMalformed(() =>
      editLinks(document.content, (form, target) => {
        const meant = form === "link" ? unescapeUrl(target) : target;
        const beside = form === "link" && !meant.startsWith("/") ? posix.join(posix.dirname(file), meant) : meant;
        const wanted = spelling(beside.replace(/^\//, ""));
        const matches = byName.get(nameOf(meant))?.filter((each) => spelling(each.file).endsWith(wanted)) ?? [];
        for (const each of matches.filter((match) => ATTACHMENT.test(match.file)))
          document.attachments.push({ ...each, path: fileIn(source, field, pathHere(each.file)) });
        if (form === "link") return rebased(target, file, pathHere(file), followed);
        return matches.length > 0 && pathHere(target) !== target.normalize() ? pathHere(target) : undefined;
      }),
    );
    return { ...document, content: relinked ?? document.content };
  };

  const documents = new Map<string, ImportedDocument>();
  const skipped: Skipped[] = [];
  const holders = new Map<string, string>();
  for (const note of notes) {
    const path = fileIn(source, field, pathHere(note.file));
    const location = source.layout.slotOf(path)?.location ?? path;
    try {
      if (relative(repository.root, realpathSync(note.disk)).replaceAll(sep, "/").startsWith("fields/"))
        throw new Error("already in this workspace");
      // Some disks cannot tell names apart that differ only in case.
      const twin = holders.get(location.toLowerCase()) ?? caseTwin(source, location);
      if (twin) throw new Error(`it would have the same name as ${twin}`);
      documents.set(path, read(note, path));
      holders.set(location.toLowerCase(), note.file);
    } catch (error) {
      skipped.push({ file: note.file, reason: messageOf(error) });
    }
  }
  return { documents, skipped };
}

function caseTwin({ field }: Source, location: string): string | undefined {
  return field.resolve(location, "link").find((id) => field.file(id)?.chunk.location !== location);
}
