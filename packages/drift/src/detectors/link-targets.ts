import { posix } from "node:path";
import { isDocument } from "@fieldwork/core/documents";
import type { Evidence } from "../detector.ts";
import type { Document } from "../documents/document.ts";
import type { Link } from "../documents/links.ts";
import type { Fate } from "../history/history.ts";
import { folderOf, foldersAround, joined, nameOf } from "../tree/tree.ts";
import { escaped, sole } from "../words.ts";

/** Where a link leads, as far as its path says. */
export type Destination =
  | { state: "found"; path: string; respell(path: string): string | undefined }
  | { state: "unknown" }
  | {
      state: "lost";
      path: string;
      fate?: Fate;
      movedWithDocument?: number;
      now?: string;
      respell(path: string): string | undefined;
    };

const UNKNOWN: Destination = { state: "unknown" };
const PAGE_ENDINGS = [".md", ".mdx", ".markdown", "/index.md", "/index.mdx", "/README.md", "/_index.md"];
const PAGE_ENDING = /(?:\/(?:_?index|README))?\.(?:mdx?|markdown)$/;
/** Their links are written for the place in which they will be shown. */
const FRAGMENTS =
  /template|(?:^|\/)(?:_?(?:includes?|partials?|snippets?|shared|layouts)|_\w+\.mdx?$|examples?\/.*\/)/i;
const PLACEHOLDER =
  /[$*<>{}%…|^]|\.\.\.|path\/to|\b(?:foo|bar|xxx+|your|my)\b|(?:^|\/)(?:url|link|image|file(?:name)?|example)(?:\.\w+)?$/i;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text.replace(/\\(?=\W)/g, ""));
  } catch {
    return text;
  }
}

/** A destination's path and anchor, each as it is typed and as it is meant. */
export function partsOfLink({ target }: Link): { typed: string; path: string; anchor: string } {
  const [, typed = "", anchor = ""] = /^([^#?]*)[^#]*(?:#([^?]*))?/.exec(target) ?? [];
  return { typed, path: decoded(typed), anchor: decoded(anchor) };
}

/** Matches the start of an address of one of this repository's own files, on its main branch. */
export function ownAddressOf(remotes: readonly string[]): RegExp | undefined {
  const names = remotes.flatMap(
    (url) =>
      /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/](.+?)(?:\.git)?\/?$/
        .exec(url)
        ?.slice(1, 3)
        .map(escaped)
        .join("/") ?? [],
  );
  const starts = names.flatMap((name) => [
    `(?:www\\.)?${name}/(?:-/)?(?:blob|tree|raw)`,
    name.replace(/^github\\\.com/, "raw\\.githubusercontent\\.com"),
  ]);
  return names.length > 0
    ? new RegExp(`^https?://(?:${starts.join("|")})/(?:refs/heads/)?(?:main|master|HEAD)/`, "i")
    : undefined;
}

/** The files that a path may stand for, since sites leave out or change a page's ending. */
function spellingsOf(path: string): string[] {
  const stem = path.replace(/(?:\/index)?\.html?$/, "");
  return isDocument(path) ? [path] : [...PAGE_ENDINGS.map((ending) => (stem + ending).replace(/^\//, "")), path];
}

const encoded = (path: string, typed: string): string =>
  typed.includes(" ") ? path : path.replace(/[ ()#?]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** A file's path with the kind of ending that the link had. */
function endedLike(typed: string, path: string): string {
  if (isDocument(typed)) return path;
  return /\.html?$/.test(typed)
    ? path.replace(/\.mdx?$/, ".html")
    : path.replace(PAGE_ENDING, "") + (typed.endsWith("/") ? "/" : "");
}

export function destinationOf(
  evidence: Evidence,
  document: Document,
  link: Link,
  site: string | undefined,
  own: RegExp | undefined,
): Destination {
  const { typed, path } = partsOfLink(link);
  const [start] = own?.exec(typed) ?? (link.form === "markdown" ? /^mdc:/.exec(typed) : undefined) ?? [];
  if (start)
    return fromFolders(
      evidence,
      [""],
      path.slice(start.length),
      true,
      (to) => start + encoded(to, typed) + (typed.endsWith("/") ? "/" : ""),
    );
  if (link.form === "url" || (link.form !== "wiki" && /^(?:[a-z][\w+.-]*:|\/\/|[~@]|www\.)/i.test(typed)))
    return UNKNOWN;
  const folder = folderOf(document.path);
  const respell = (to: string): string => {
    const relative = posix.relative(`/${folder}`, `/${to}`);
    return (
      (typed.startsWith("./") && !relative.startsWith(".") ? "./" : "") +
      encoded(typed === "" ? relative : endedLike(typed, relative), typed)
    );
  };
  if (path === "") return { state: "found", path: document.path, respell };
  if (link.form === "wiki" && !path.startsWith(".")) return byEnding(evidence, link, path.trim(), undefined);
  if (link.form === "tag" || (path.startsWith("/") && site !== undefined)) return byEnding(evidence, link, path, site);
  const isPlain = !FRAGMENTS.test(document.path) && !PLACEHOLDER.test(path) && link.form !== "wiki";
  const isFile = /\.(?!html?$|com$|org$|io$|net$)[a-z]\w{0,4}$/i.test(path);
  if (path.startsWith("/")) {
    const found = fromFolders(
      evidence,
      [""],
      path,
      isPlain && isFile,
      (to) => `/${encoded(endedLike(typed, to), typed)}`,
    );
    return found.state === "lost" && !found.fate && evidence.tree.endingIn(nameOf(path)).length > 0 ? UNKNOWN : found;
  }
  const folders = [folder];
  // A page is a folder in its own address, and some generators also look from their root.
  if (site !== undefined && !isDocument(path)) folders.push(document.path.replace(/\.\w+$/, ""));
  if (site !== undefined && !path.startsWith("."))
    folders.push(...foldersAround(document.path).filter((each) => each.startsWith(site)));
  // Agents work from the top, and a package's README is often shown there.
  if (/(?:^|\/)\.\w|README\.md$/.test(document.path)) folders.push("");
  const canBeTold =
    site === undefined
      ? isFile || /^\.\.?\/(?!.*(?:\.html?$|\b(?:issues|pulls?|wiki|releases|actions|discussions)\b))/.test(path)
      : isDocument(path) || (isFile && evidence.tree.endingIn(nameOf(path)).length === 0);
  const found = fromFolders(evidence, folders, path, isPlain && canBeTold, respell);
  if (found.state === "found" || (found.state === "lost" && found.fate) || evidence.tree.hides(joined(folder, path)))
    return found;
  for (const { from, at } of evidence.history.formerPaths(document.path)) {
    const [now] = spellingsOf(joined(folderOf(from), path)).flatMap((each) => evidence.history.presentPath(each) ?? []);
    if (now && (isPlain || site === undefined) && !FRAGMENTS.test(document.path))
      return { state: "lost", path: joined(folder, path), movedWithDocument: at, now, respell };
  }
  return found;
}

/** `canBeTold`: the link is broken if no file is there, even where history does not show that one ever was. */
function fromFolders(
  { tree, history }: Evidence,
  folders: string[],
  path: string,
  canBeTold: boolean,
  respell: (to: string) => string,
): Destination {
  const meant = folders.map((folder) => joined(folder, path.replace(/^\/+/, "")));
  const [first = ""] = meant;
  const spellings = meant.flatMap(spellingsOf);
  const found = spellings.find((each) => tree.has(each));
  if (found !== undefined) return { state: "found", path: found, respell };
  if (tree.hides(first)) return UNKNOWN;
  const [fate] = spellings.flatMap((each) => history.fateOf(each) ?? []);
  if (fate) return { state: "lost", path: fate.path, fate, now: fate.now, respell };
  const tail = path.replace(/^(?:\.{0,2}\/)+|\/$/g, "");
  const byCase = (): string | undefined =>
    sole([...tree.files].filter((file) => file.toLowerCase() === first.toLowerCase()));
  const namesake = /^(?:_?index|readme)\./i.test(tail)
    ? undefined
    : (sole(tree.endingIn(tail)) ?? sole(tree.endingIn(nameOf(tail))));
  return canBeTold ? { state: "lost", path: first, now: byCase() ?? namesake, respell } : UNKNOWN;
}

/**
 * Wikilinks and a site's own addresses name a page by the end of its path. People link ahead, and sites redirect and
 * make pages of their own, so such a link is broken only if history shows that its page went away.
 */
function byEnding(
  { tree, history, code, documentAt }: Evidence,
  link: Link,
  path: string,
  site: string | undefined,
): Destination {
  const tail = path.replace(/^(?:\.{0,2}\/)+|\/$/g, "");
  if (tail === "") return UNKNOWN;
  const isWithin = (file: string): boolean => !site || file.startsWith(`${site}/`);
  const respellFrom =
    (old: string) =>
    (to: string): string | undefined => {
      const root = old.slice(0, old.lastIndexOf(tail.replace(/\.html?$/, "")));
      if (link.form === "wiki")
        return endedLike(path, tail.includes("/") && to.startsWith(root) ? to.slice(root.length) : nameOf(to));
      return to.startsWith(root)
        ? `${path.startsWith("/") ? "/" : ""}${endedLike(path, to.slice(root.length))}`
        : undefined;
    };
  const found = spellingsOf(tail).flatMap((each) => tree.endingIn(each));
  const page = sole(found.filter((file) => isWithin(file) && isDocument(file)));
  const isReaddressed = page && ["permalink", "slug", "url"].some((key) => documentAt(page)?.keys.has(key));
  if (found.length > 0)
    return page && !isReaddressed ? { state: "found", path: page, respell: respellFrom(page) } : UNKNOWN;
  const [fate] = spellingsOf(tail)
    .flatMap((each) => history.fatesEndingIn(each))
    .filter((each) => isWithin(each.path))
    .sort((a, b) => b.at - a.at);
  if (!fate || tree.hides(fate.path)) return UNKNOWN;
  const stem = nameOf(tail)
    .toLowerCase()
    .replace(/\.\w+$/, "");
  const answersTo = (file: string, text: string): boolean =>
    isDocument(file) &&
    (nameOf(file)
      .toLowerCase()
      .replace(/\.\w+$/, "") === stem ||
      (text.includes(stem) &&
        documentAt(file)?.lines.some(
          (line) =>
            line.kind === "front-matter" &&
            new RegExp(
              `(?:^\\s*-|^(?:alias|redirect|permalink|slug|url|id)\\w*:).*(?<![\\w-])${escaped(stem)}(?![\\w-])`,
            ).test(line.text),
        ) === true));
  const isRedirected =
    link.form !== "wiki" && code.filesWith(tail).some((file) => /redirect/i.test(file + tree.texts.get(file)));
  if (
    isRedirected ||
    [...tree.texts].some(([file, text]) => file !== fate.now && answersTo(file, text)) ||
    (fate.now && nameOf(fate.now) !== nameOf(fate.path) && answersTo(fate.now, tree.texts.get(fate.now) ?? ""))
  )
    return UNKNOWN;
  return { state: "lost", path: fate.path, fate, now: fate.now, respell: respellFrom(fate.path) };
}
