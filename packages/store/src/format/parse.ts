import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import {
  type Body,
  type ChunkRecord,
  detailOf,
  type Entry,
  errorIn,
  folderPlacement,
  isDocument,
  lastSegment,
  type PlacementType,
  type Position,
  type Problem,
  TOP,
  UNDECODED,
  type WrittenPlacement,
} from "@fieldwork/core";
import type { Layout, Slot } from "../layout.ts";
import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import { conflictLine, linksIn, type MarkdownLink } from "./markdown.ts";
import { misreadings } from "./misreadings.ts";
import { withRulesFirst } from "./rules-first.ts";
import { checked, nameSchema, placementSchema, scopeEntrySchema, specSchema } from "./schemas.ts";
import { decode, FormatError, withLineFeeds } from "./text.ts";
import { type Data, isData, readYaml } from "./yaml.ts";

/** Parses one file into a record. A fault is returned as a problem of that record, so that other files still load. */
export function parseFile(layout: Layout, path: string, content: Uint8Array | string): Entry | null {
  const slot = layout.slotOf(path);
  if (!slot) return null;
  try {
    refuseUndecodedName(path);
    const source = decode(content);
    if (slot.holds === "placement") return parsePlacement(path, source);
    refuseConflictMarkers(source);
    const holdsRules = slot.area === "policy" || slot.parent === "agents";
    return parseChunk(layout, slot, path, holdsRules ? withRulesFirst(source) : source);
  } catch (error) {
    const { location, parent } = slot;
    const chunk =
      slot.holds === "chunk"
        ? ({ id: location, location, parent, name: lastSegment(location), origin: "broken" } as const)
        : undefined;
    return {
      record: { path, chunk, placements: folderPlacement(parent), problems: [problemOf(error, path, location)] },
      body: {},
    };
  }
}

function problemOf(error: unknown, file: string, about: string): Problem {
  if (!(error instanceof FormatError)) throw error;
  const { line = 1, column = 1, hint } = error.context;
  return { ...errorIn(error.problem, file, error.message, hint), line, column, about: about ? [about] : [] };
}

/** A path with undecodable bytes names no file on the disk, so the note could be neither edited nor moved. */
function refuseUndecodedName(path: string): void {
  if (!path.includes(UNDECODED)) return;
  const message = "The file's path is not UTF-8 text, or holds the character that stands for such bytes.";
  throw new FormatError("not-utf8", message, TOP, "Rename the file or its folder.");
}

function refuseConflictMarkers(source: string): void {
  const line = conflictLine(withLineFeeds(source));
  if (line === undefined) return;
  throw new FormatError(
    "conflict-markers",
    "The file holds an unresolved merge conflict.",
    { line: line + 1, column: 1 },
    "Keep one side, and delete the marker lines.",
  );
}

function parsePlacement(path: string, source: string): Entry {
  refuseConflictMarkers(source);
  const yaml = readYaml(source);
  const { chunk, scope, verbatim, ...detail } = checked(placementSchema, yaml.data, yaml, "invalid-placement");
  const written = { chunk: bareReference(chunk), ...writtenPlacement(scope, detail, verbatim, yaml.at("scope")) };
  return { record: { path, placements: [written] }, body: {} };
}

function writtenPlacement(
  scope: string,
  detail: Parameters<typeof detailOf>[0],
  verbatim: boolean | undefined,
  at: Position,
): WrittenPlacement {
  return { scope: bareReference(scope), via: "reference", ...detailOf(detail), ...(verbatim && { verbatim }), ...at };
}

/** Strips the wikilink brackets that note editors put around a reference in front matter. */
export function bareReference(reference: string): string {
  return reference.replace(/^\[\[([^|#\]]*)(?:[|#].*)?\]\]$/, "$1").replace(/(?<=.)\/$/, "");
}

/** The front matter keys that are structure in this slot. All others are body data. */
export function structuralKeys({ area }: Slot, data: Data = {}): string[] {
  const identity = area === "mount" ? [] : area === "pattern" || area === "policy" ? ["name"] : ["id", "name"];
  // A mounted folder was not written for Fieldwork, so its `spec` key may mean something else, such as a link.
  const foreignSpec =
    area === "mount" &&
    "spec" in data &&
    !(isData(data.spec) && Object.keys(data.spec).some((key) => key in specSchema.shape));
  return [
    ...identity,
    "instance",
    "relates",
    ...(foreignSpec ? [] : ["spec"]),
    ...(area === "storage" ? ["content_key"] : []),
  ];
}

/** Body keys with these names are kept under `body:`, so that data never becomes structure. */
export const RESERVED_KEYS = ["id", "name", "instance", "relates", "spec", "body", "content_key"];

/** The body keys escaped under `body:`. Undefined if `body` holds anything else: it is then the author's own data. */
export function escapedKeys({ body }: Data): Data | undefined {
  const keys = isData(body) ? Object.keys(body) : [];
  const isOurs = keys.length > 0 && keys.every((key) => key === "text" || RESERVED_KEYS.includes(key));
  return isData(body) && isOurs ? body : undefined;
}

/** The markdown after the front matter, less the blank line before it and the line break that ends the file. */
export function textOf(source: string, front: FrontMatter | undefined): { text?: string; start: number } {
  const gap = front ? /^(?:\r\n?|\n)?/.exec(source.slice(front.textStart)) : /^\uFEFF?/.exec(source);
  const start = (front?.textStart ?? 0) + (gap?.[0].length ?? 0);
  return start === source.length ? { start } : { text: withLineFeeds(source.slice(start)).replace(/\n$/, ""), start };
}

function parseChunk(layout: Layout, slot: Slot, path: string, source: string): Entry {
  const { location, parent } = slot;
  const front = readFrontMatter(source);
  const chunk: ChunkRecord = {
    id: location,
    location,
    parent,
    name: slot.area === "storage" ? undefined : lastSegment(location),
  };
  const placements = folderPlacement(parent);
  const problems: Problem[] = [];
  const data = front?.data ?? {};
  const structural = structuralKeys(slot, data);

  for (const key of structural) {
    if (!front || data[key] === undefined || data[key] === null) continue;
    try {
      if (key === "instance" || key === "relates") {
        for (const entry of scopeEntries(front, key)) placements.push(entry);
      } else if (key === "spec")
        Object.assign(chunk, {
          spec: checked(specSchema, data.spec, front, "invalid-spec", key),
          specAt: front.at(key),
        });
      else {
        const value = checked(nameSchema, data[key], front, "invalid-key", key);
        Object.assign(
          chunk,
          key === "id" ? { id: value } : key === "name" ? { name: value, explicitName: true } : { contentKey: value },
        );
      }
    } catch (error) {
      problems.push(problemOf(error, path, chunk.id));
    }
  }
  const escaped = escapedKeys(data);
  const own = Object.entries(data).filter(([key]) => !structural.includes(key) && !(key === "body" && escaped));
  const body: Body = Object.fromEntries([...own, ...Object.entries(escaped ?? {})]);
  if ("text" in body && typeof body.text !== "string") body.text = JSON.stringify(body.text);

  const { text, start } = textOf(source, front);
  const linesAbove = front ? withLineFeeds(source.slice(0, start)).split("\n").length - 1 : 0;
  if (text !== undefined) {
    body.text = text;
    // A part repeats its note's text, and the links in it are the note's.
    const isPart = slot.area === "storage" && placements.some(({ kind }) => kind === "part");
    const links = linksIn(isPart ? "" : text, TOP.line + linesAbove);
    for (const link of links) placements.push(...linkPlacement(layout, slot, path, link));
  }
  const aliases = [body.aliases, body.alias].flat().filter((alias) => typeof alias === "string");
  if (aliases.length > 0) chunk.aliases = aliases.map((alias) => alias.normalize());
  const warnings = front ? misreadings(path, source, front) : [];
  const optional = {
    ...(warnings.length > 0 && { warnings }),
    ...(problems.length > 0 && { problems }),
    ...(linesAbove > 0 && { linesAbove }),
  };
  return { record: { path, chunk, placements, ...optional }, body };
}

/** An unquoted `[[name]]` reads as a list in a list, hence the flattening. */
export function entriesUnder(data: Data, key: PlacementType): unknown[] {
  return [data[key] ?? []].flat(3);
}

function scopeEntries(front: FrontMatter, type: PlacementType): WrittenPlacement[] {
  return entriesUnder(front.data, type).map((entry, index) => {
    const { scope, verbatim, ...detail } = checked(
      scopeEntrySchema,
      isData(entry) ? entry : { scope: entry },
      front,
      "invalid-placement",
      type,
      index,
    );
    return writtenPlacement(scope, { type, ...detail }, verbatim, front.at(type, index));
  });
}

/** Images, PDFs and the like. A note's own name may hold a dot, as in `v1.2` or `Node.js`. */
export const ATTACHMENT =
  /\.(?:png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|canvas|base|excalidraw|drawio|zip|csv|txt|docx?|xlsx?|pptx?)$/i;

export function wikilinkReference(target: string): string {
  return target.normalize().replace(/^\//, "");
}

function linkPlacement(
  layout: Layout,
  slot: Slot,
  path: string,
  { form, target, line, column }: MarkdownLink,
): WrittenPlacement[] {
  const scope =
    form === "link"
      ? linkedLocation(layout, slot, path, target)
      : ATTACHMENT.test(target)
        ? undefined
        : wikilinkReference(target);
  return scope ? [{ scope, via: form, type: "relates", kind: "link", line, column }] : [];
}

/** Whether a link's destination is a URL, a site generator's template, or too long to be a path. */
export function isExternal(destination: string): boolean {
  return destination.length > 1024 || /^(?:[a-z][a-z0-9+.-]*:|\/\/)|\{[{%]/i.test(destination);
}

/** Undefined for a link that leaves the fields, or that points at something other than a note or a folder. */
export function linkedLocation(
  layout: Layout,
  { location }: Slot,
  path: string,
  destination: string,
): string | undefined {
  if (isExternal(destination)) return undefined;
  const target = unescapeUrl(destination).replace(/(?<=.)\/$/, "");
  if (!isDocument(target) && /[^./]\.[a-z][a-z0-9]*$/i.test(target)) return undefined;
  if (!target.startsWith("/")) return layout.locationOf(posix.join(posix.dirname(path), target));
  // A docs site writes links from its own root, and a git host from the repository's.
  const field = layout.folderOf(location.split("/")[0] ?? "");
  return layout.locationOf(target.slice(1)) ?? layout.locationOf(posix.join(field, target));
}
