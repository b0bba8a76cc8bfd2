import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { type Field, type FileRecord, lastSegment, MARKDOWN_EXTENSION, type WrittenPlacement } from "@fieldwork/core";
import { readFrontMatter } from "../format/front-matter.ts";
import { rewriteLinks } from "../format/markdown.ts";
import { bareReference, isExternal, linkedLocation, textOf, wikilinkReference } from "../format/parse.ts";
import { editYaml } from "../format/splice.ts";
import { isData } from "../format/yaml.ts";
import type { Draft } from "./draft.ts";
import { editEntries } from "./placements.ts";

/** The id that a reference should now point to, or undefined to leave it unchanged. */
export type Redirect = (reference: string, via: WrittenPlacement["via"]) => string | undefined;

export function editLinks(source: string, change: Parameters<typeof rewriteLinks>[1]): string {
  const { start } = textOf(source, readFrontMatter(source));
  return source.slice(0, start) + rewriteLinks(source.slice(start), change);
}

/** Like `editLinks`, but leaves wikilinks as they are. */
export const editPathLinks = (source: string, change: (target: string) => string | undefined): string =>
  editLinks(source, (form, target) => (form === "link" ? change(target) : undefined));

/** Rewrites a relative link for a file that moves from `from` to `to`. Undefined if it needs no change. */
export function rebased(
  destination: string,
  from: string,
  to: string,
  moved: (path: string) => string = (path) => path,
): string | undefined {
  if (isExternal(destination) || destination.startsWith("/")) return undefined;
  const target = moved(posix.join(posix.dirname(from), unescapeUrl(destination)));
  return posix.join(posix.dirname(to), unescapeUrl(destination)) === target
    ? undefined
    : linkFrom(to, target, destination);
}

/** A relative link with the same leading `./` and trailing `/` as `like`, since site generators tell these apart. */
function linkFrom(file: string, target: string, like: string): string {
  // Workspace paths may start with `..`, so both ends are set under a deep, made-up root first.
  const root = "/w".repeat(32);
  const path = posix.relative(posix.join(root, posix.dirname(file)), posix.join(root, target)) || ".";
  return `${like.startsWith("./") && !path.startsWith(".") ? "./" : ""}${path}${like.endsWith("/") ? "/" : ""}`;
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
        form === "wikilink" ? wikilinkReference(target) : slot && linkedLocation(layout, slot, file.path, target);
      const id = reference ? redirect(reference, form) : undefined;
      const chunk = id === undefined ? undefined : field.file(id);
      if (!chunk) return undefined;
      if (form === "wikilink") return shortestName(field, chunk.chunk.id, chunk.chunk.location, file.path);
      const path = chunk.chunk.origin === "folder" ? layout.folderOf(chunk.chunk.location) : chunk.path;
      const spelled = MARKDOWN_EXTENSION.test(target)
        ? path
        : path.replace(/\/_index\.\w+$/, "").replace(MARKDOWN_EXTENSION, "");
      if (!target.startsWith("/")) return linkFrom(file.path, spelled, target);
      const site = `${layout.folderOf(slot?.location.split("/")[0] ?? "")}/`;
      const isFromSite =
        layout.locationOf(unescapeUrl(target).replace(/^\/|\/$/g, "")) === undefined && spelled.startsWith(site);
      return `/${isFromSite ? spelled.slice(site.length) : spelled}${target.endsWith("/") ? "/" : ""}`;
    }),
  );
}

/** The shortest name that resolves to this note alone, which is how note editors write wikilinks. */
export function shortestName(field: Field, id: string, location: string, from: string): string {
  const names = [lastSegment(location), location.slice(location.indexOf("/") + 1), location];
  return names.find((name) => field.resolve(name, "wikilink", from).join("\0") === id) ?? id;
}
