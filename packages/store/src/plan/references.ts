import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import type { Field } from "@fieldwork/core/field";
import { type FileRecord, lastSegment, MARKDOWN_EXTENSION, type WrittenPlacement } from "@fieldwork/core/record";
import { readFrontMatter } from "../format/front-matter.ts";
import { rewriteLinks } from "../format/markdown.ts";
import { bareReference, linkedLocation, textOf } from "../format/parse.ts";
import { editYaml } from "../format/write.ts";
import { isData } from "../format/yaml.ts";
import type { Draft } from "./draft.ts";
import { editEntries } from "./placements.ts";

/** The id that a reference should mean from now on, or undefined if it is right as it is. */
export type Redirect = (reference: string, via: WrittenPlacement["via"]) => string | undefined;

export function editLinks(source: string, change: Parameters<typeof rewriteLinks>[1]): string {
  const { start } = textOf(source, readFrontMatter(source));
  return source.slice(0, start) + rewriteLinks(source.slice(start), change);
}

/** A relative link of a file at `from`, as it must be written in a file at `to`. */
export function rebased(
  destination: string,
  from: string,
  to: string,
  moved: (path: string) => string = (path) => path,
): string | undefined {
  if (/^(?:[a-z][a-z0-9+.-]*:|\/|\{)/i.test(destination)) return undefined;
  const target = moved(posix.join(posix.dirname(from), unescapeUrl(destination)));
  return posix.join(posix.dirname(to), unescapeUrl(destination)) === target ? undefined : linkFrom(to, target);
}

/** Workspace paths may start with `..`, so both ends are set under a deep, made-up root first. */
function linkFrom(file: string, target: string): string {
  const root = "/w".repeat(32);
  return posix.relative(posix.join(root, posix.dirname(file)), posix.join(root, target)) || ".";
}

/** Rewrites the references of one file, wherever it holds them, each in the form that it already has. */
export function redirectReferences(draft: Draft, file: FileRecord, redirect: Redirect): void {
  const { layout } = draft.source;
  const { field } = draft;
  if (file.chunk?.origin) return;
  if (!file.chunk) {
    const [written] = file.placements;
    const ends = {
      chunk: written?.chunk && redirect(written.chunk, "reference"),
      scope: written && redirect(written.scope, "reference"),
    };
    draft.edit(file, (source) => editYaml(source, Object.fromEntries(Object.entries(ends).filter(([, id]) => id))));
    return;
  }
  editEntries(draft, file, (entry) => {
    const reference = String(isData(entry) ? entry.scope : entry).normalize();
    const id = redirect(bareReference(reference), "reference");
    const written = id && reference.startsWith("[[") ? `[[${id}]]` : id;
    return written === undefined ? entry : isData(entry) ? { ...entry, scope: written } : written;
  });
  const slot = layout.slotOf(file.path);
  draft.edit(file, (source) =>
    editLinks(source, (form, target) => {
      const reference =
        form === "wikilink" ? target.normalize() : slot && linkedLocation(layout, slot, file.path, target);
      const id = reference ? redirect(reference, form) : undefined;
      const chunk = id === undefined ? undefined : field.file(id);
      if (!chunk) return undefined;
      if (form === "wikilink") return shortestName(field, chunk.chunk.id, chunk.chunk.location, file.path);
      const path = chunk.chunk.origin === "folder" ? layout.folderOf(chunk.chunk.location) : chunk.path;
      return linkFrom(file.path, MARKDOWN_EXTENSION.test(target) ? path : path.replace(MARKDOWN_EXTENSION, ""));
    }),
  );
}

/** As little of the path as tells the note apart, which is how note editors write wikilinks. */
function shortestName(field: Field, id: string, location: string, from: string): string {
  const names = [lastSegment(location), location.slice(location.indexOf("/") + 1), location];
  return names.find((name) => field.resolve(name, "wikilink", from).join("\0") === id) ?? id;
}
