import { posix } from "node:path";
import { escapeRegExp, isDocument } from "@fieldwork/core";
import type { DriftContext } from "../detector.ts";
import type { DocumentLink } from "../documents/links.ts";
import type { LostPath } from "../history/history.ts";
import { type DocSite, sitesOf } from "../tree/sites.ts";
import { folderOf, foldersAround, joined, nameOf, tailOf, unnumbered } from "../tree/tree.ts";
import { sole } from "../words.ts";

/** Where a link into the repository leads. It is `unsure` if no file is there and a generator may yet make one. */
export interface Destination {
  state: "found" | "lost" | "unsure";
  path: string;
  /** How this link would be written if it led to another file. */
  respell(path: string): string | undefined;
  lost?: LostPath;
  /** The file that was meant. */
  now?: string;
  /** The step that moved the link's own document away from it. */
  movedAt?: number;
}

type Respell = Destination["respell"];

const PAGE_ENDINGS = [".md", ".mdx", ".markdown", "/index.md", "/index.mdx", "/README.md", "/_index.md"];
const PAGE_ENDING = /(?:\/(?:_?index|README))?\.(?:mdx?|markdown)$/;
/**
 * Templates, partials and translations, whose links are written for the place in which they will be shown. A
 * translation falls back on the original's pages.
 */
const SHOWN_ELSEWHERE =
  /template|(?:^|\/)(?:_?(?:includes?|partials?|snippets?|shared|layouts)\/|_(?!index|sidebar)\w+\.mdx?$|i18n\/|l10n\/|locales?\/|translations?\/|(?:zh|ja|ko|de|fr|es|pt|ru|it|tr|uk|pl|vi|ar|fa)(?:[-_]\w+)?\/)/i;
const PLACEHOLDER =
  /[$*<>{}%…|^]|\.\.\.|path\/to|\b(?:foo|bar|xxx+|my)\b|\byour|(?:^|\/)(?:url|link|image|file(?:name)?|example)(?:\.\w+)?$/i;
/** Pages and archives are built, and a domain is no file. */
const FILE_ENDING = /\.(?!html?$|zip$|t?gz$|com$|org$|io$|net$)[a-z]\w{0,4}$/i;
const ASSET = /\.(?:png|jpe?g|gif|svg|webp|avif|mp4|webm|pdf)$/i;
/** What a git host serves beside a repository's files. */
const HOST_PAGE = /\.html?$|\b(?:issues|pulls?|wiki|releases|actions|discussions|labels|compare|commits?)\b/;
const ADDRESS_KEYS = /^(?:alias|redirect|permalink|slug|url|id)\w*\s*[:=]|^\s*- /;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text.replace(/\\(?=[\W_])/g, ""));
  } catch {
    return text;
  }
}

/** A destination's path, as it is typed and as it is meant, and its anchor. */
export function partsOfLink({ target }: DocumentLink): { typed: string; path: string; anchor: string } {
  const [, typed = "", anchor = ""] = /^([^#?]*)[^#]*(?:#([^?]*))?/.exec(target) ?? [];
  return { typed, path: decoded(typed), anchor: decoded(anchor) };
}

/** Matches the start of an address of one of this repository's own files, on its main branch. */
function ownAddressOf(remotes: readonly string[]): RegExp {
  const names = remotes.flatMap(
    (url) =>
      /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/](.+?)(?:\.git)?\/?$/
        .exec(url)
        ?.slice(1, 3)
        .map(escapeRegExp)
        .join("/") ?? [],
  );
  const starts = names.flatMap((name) => [
    `(?:www\\.)?${name}/(?:-/)?(?:blob|tree|raw)`,
    name.replace(/^github\\\.com/, "raw\\.githubusercontent\\.com"),
  ]);
  // Cursor's rules link from the top of the repository with a scheme of their own.
  return new RegExp(
    ["^mdc:", ...starts.map((start) => `^https?://${start}/(?:refs/heads/)?(?:main|master|HEAD)/`)].join("|"),
    "i",
  );
}

/** The files that a path may stand for, since sites leave out or change a page's ending. */
function spellingsOf(path: string): string[] {
  const stem = path.replace(/(?:\/index)?\.html?$/, "");
  return isDocument(path) ? [path] : [...PAGE_ENDINGS.map((ending) => (stem + ending).replace(/^\//, "")), path];
}

/** A file's path with the escapes and the kind of ending that the link had. */
function writtenLike(typed: string, path: string): string {
  const text = typed.includes(" ")
    ? path
    : path.replace(/[ ()#?]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  if (typed === "" || isDocument(typed) || /\.(?!html?$)[^/]+$/.test(nameOf(typed))) return text;
  return /\.html?$/.test(typed)
    ? text.replace(/\.mdx?$/, ".html")
    : text.replace(PAGE_ENDING, "") + (typed.endsWith("/") ? "/" : "");
}

const stemOf = (path: string): string =>
  nameOf(path)
    .toLowerCase()
    .replace(/^\d+[-_]|\.\w+$/g, "");

/** Resolves links as a git host does, or as the generator does that publishes their document. */
export class LinkResolver {
  readonly siteOf: (path: string) => DocSite | undefined;
  readonly #own: RegExp;

  constructor(private readonly context: DriftContext) {
    this.siteOf = sitesOf(context.tree);
    this.#own = ownAddressOf(context.remotes);
  }

  /** Whether a generator may make this document's anchors. A folder of docs is often published from another repository. */
  isPublished(path: string): boolean {
    return this.siteOf(path) !== undefined || /\.mdx$|(?:^|\/)(?:docs?|documentation|content)\//.test(path);
  }

  /** Nothing, for a link that leaves the repository. */
  destinationOf(from: string, link: DocumentLink): Destination | undefined {
    const { typed, path } = partsOfLink(link);
    const [start] = this.#own.exec(typed) ?? [];
    const canBeTold = !PLACEHOLDER.test(path.replace(/^mdc:/, "")) && link.form !== "wiki";
    if (start)
      return this.#fromFolders(
        [""],
        path.slice(start.length),
        canBeTold && !/template/i.test(from) && !link.isInCode,
        () => (to) => start + writtenLike(FILE_ENDING.test(typed) ? ".md" : typed, to),
      );
    if (link.form === "url" || (link.form !== "wiki" && /^(?:[a-z][\w+.-]*:|\/\/|[~@]|www\.)/i.test(typed)))
      return undefined;
    const site = this.siteOf(from);
    if (link.form === "wiki" && /^[^.]/.test(path)) return this.#byEnding(link, path.trim(), "");
    if (path !== "" && (link.form === "tag" || (path.startsWith("/") && site)))
      return this.#byEnding(link, path, site?.folder ?? "");
    const isPlain = canBeTold && !SHOWN_ELSEWHERE.test(from);
    if (!path.startsWith("/")) return this.#relative(from, typed, path, isPlain, site);
    // A site that is built elsewhere has a root that we cannot know.
    const hasNamesake = this.context.tree.endingIn(nameOf(path)).length > 0;
    return this.#fromFolders(
      [""],
      path,
      isPlain && FILE_ENDING.test(path) && !hasNamesake,
      () => (to) => `/${writtenLike(typed, to)}`,
    );
  }

  #relative(from: string, typed: string, path: string, isPlain: boolean, site: DocSite | undefined): Destination {
    const { tree, history } = this.context;
    const folder = folderOf(from);
    const respellFrom =
      (base: string) =>
      (to: string): string => {
        const relative = posix.relative(`/${base}`, `/${to}`);
        return (typed.startsWith("./") && !relative.startsWith("../") ? "./" : "") + writtenLike(typed, relative);
      };
    if (path === "") return { state: "found", path: from, respell: respellFrom(folder) };
    const folders = [folder];
    // A page is a folder in its own address, and some generators also look from their root.
    if (!isDocument(path) && (site || !FILE_ENDING.test(path))) folders.push(from.replace(/\.\w+$/, ""));
    if (site && site.slugs !== "joined" && !path.startsWith("."))
      folders.push(...foldersAround(from).filter((each) => each.startsWith(site.folder)));
    // Agents work from the top, and a package's README is often shown there.
    const isForAgents = /(?:^|\/)\.\w/.test(from);
    const isReadme = /README[\w.-]*\.md$/i.test(from);
    if (isForAgents || isReadme) folders.push("");
    // Where the top has a README of its own, this one is read where it lies, and a fix must work from there.
    const isReadInPlace = isReadme && !isForAgents && !site && tree.texts.has("README.md");
    const canBeTold = site
      ? isDocument(path) || (ASSET.test(path) && tree.endingIn(nameOf(path)).length === 0)
      : FILE_ENDING.test(path) || (/^\.\.?\/|\w\/$/.test(path) && /readme/i.test(from) && !HOST_PAGE.test(path));
    const found = this.#fromFolders(folders, path, isPlain && canBeTold, (base) =>
      respellFrom(isReadInPlace ? folder : base),
    );
    // A page's address need not follow its file, where sites flatten folders, redirect, or drop a surplus `../`.
    if (site && found.state !== "found" && !FILE_ENDING.test(path))
      return found.lost && !this.#isStillServed(false, tailOf(path), found.lost)
        ? found
        : { ...found, state: "unsure" };

    if (
      found.state === "found" ||
      found.lost ||
      SHOWN_ELSEWHERE.test(from) ||
      (tree.hides(found.path) && !found.path.startsWith(".."))
    )
      return found;
    for (const former of history.formerPaths(from)) {
      const [now] = spellingsOf(joined(folderOf(former.from), path)).flatMap((each) => history.presentPath(each) ?? []);
      if (now) return { ...found, state: "lost", movedAt: former.at, now };
    }
    return found;
  }

  /** `canBeTold`: the link is broken if no file is there, even where history does not show that one ever was. */
  #fromFolders(
    folders: string[],
    path: string,
    canBeTold: boolean,
    respellFrom: (folder: string) => Respell,
  ): Destination {
    const { tree, history } = this.context;
    const meant = folders.map((folder) => joined(folder, path.replace(/^\/+/, "")));
    const [first = ""] = meant;
    const spellings = meant.flatMap(spellingsOf);
    const found = spellings.find((each) => tree.has(each));
    const [lost] = found === undefined ? spellings.flatMap((each) => history.lostPath(each) ?? []) : [];
    // A fix is written from the folder from which the link once worked.
    const respell = respellFrom(
      folders[meant.findIndex((each) => spellingsOf(each).includes(found ?? lost?.path ?? first))] ?? "",
    );
    if (found !== undefined) return { state: "found", path: found, respell };
    if (tree.hides(first)) return { state: "unsure", path: first, respell };
    if (lost) return { state: "lost", path: lost.path, lost, now: lost.now, respell };
    if (!canBeTold) return { state: "unsure", path: first, respell };
    const tail = tailOf(path);
    const byCase = sole(
      [...tree.files].filter((file) => file.length === first.length && file.toLowerCase() === first.toLowerCase()),
    );
    const byName = (end: string): string | undefined =>
      /^(?:_?index|readme|skill|licen[sc]e)\b/i.test(end) ? undefined : sole(tree.endingIn(end));
    return {
      state: "lost",
      path: first,
      now: byCase ?? byName(tail) ?? (isDocument(tail) || ASSET.test(tail) ? byName(nameOf(tail)) : undefined),
      respell,
    };
  }

  /**
   * Wikilinks and a site's own addresses name a page by the end of its path. People link ahead, and sites redirect and
   * make pages of their own, so such a link is broken only if history shows that its page went away.
   */
  #byEnding(link: DocumentLink, path: string, root: string): Destination | undefined {
    const { tree, history, documentAt } = this.context;
    const tail = tailOf(path);
    if (tail === "") return undefined;
    const isWithin = (file: string): boolean => root === "" || file.startsWith(`${root}/`);
    const respellFrom =
      (old: string): Respell =>
      (file) => {
        // Generators leave out of an address the numbers that put pages in order.
        const isNumbered = !old.includes(tail.replace(/\.html?$/, ""));
        const [was, to] = isNumbered ? [unnumbered(old), unnumbered(file)] : [old, file];
        const base = was.slice(0, was.lastIndexOf(tail.replace(/\.html?$/, "")));
        if (link.form === "wiki")
          return writtenLike(
            `${path} `.replace(/(?<=\.md) $/, ""),
            tail.includes("/") && to.startsWith(base) ? to.slice(base.length) : nameOf(to),
          );
        const own = documentAt(file)?.keys.get("permalink")?.value;
        return (
          own ??
          (to.startsWith(base)
            ? `${path.startsWith("/") ? "/" : ""}${writtenLike(path, to.slice(base.length))}`
            : undefined)
        );
      };
    const found = spellingsOf(tail).flatMap((each) => tree.endingIn(each));
    if (found.length > 0) {
      const page = sole(found.filter((file) => isWithin(file) && isDocument(file)));
      const address =
        page && ["permalink", "slug", "url"].flatMap((key) => documentAt(page)?.keys.get(key)?.value ?? [])[0];
      return page && (!address || tail.endsWith(tailOf(address)))
        ? { state: "found", path: page, respell: respellFrom(page) }
        : undefined;
    }
    const [lost] = spellingsOf(tail)
      .flatMap((each) => history.lostEndingIn(each, link.form !== "wiki"))
      .filter((each) => isWithin(each.path))
      .sort((a, b) => b.at - a.at);
    if (!lost || tree.hides(lost.path) || this.#isStillServed(link.form === "wiki", tail, lost)) return undefined;
    return { state: "lost", path: lost.path, lost, now: lost.now, respell: respellFrom(lost.path) };
  }

  /** Whether a redirect, an alias or another page of that name answers to the address of a page that is gone. */
  #isStillServed(isWiki: boolean, tail: string, lost: LostPath): boolean {
    const { tree, code, documentAt } = this.context;
    const stem = stemOf(tail);
    const alias = new RegExp(`(?<![\\w-])${escapeRegExp(isWiki ? stem : tail.replace(/\.\w+$/, ""))}(?![\\w-])`, "i");
    if (!isWiki && tree.endingIn(tail).some((file) => tree.files.has(file))) return true;
    if (!isWiki && code.filesWith(tail).some((file) => /redirect/i.test(file + tree.texts.get(file)))) return true;
    return [...tree.texts].some(([file, text]) => {
      if (!isDocument(file)) return false;
      if (file !== lost.now && stemOf(file) === stem) return true;
      return (
        /^\uFEFF?[-+]{3}/.test(text) &&
        documentAt(file)?.lines.some(
          (line) => line.kind === "front-matter" && ADDRESS_KEYS.test(line.text) && alias.test(line.text),
        )
      );
    });
  }
}
