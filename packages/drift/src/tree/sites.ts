import { memo } from "@fieldwork/core";
import { roleOf } from "./roles.ts";
import { folderOf, foldersAround, joined, nameOf, type Tree } from "./tree.ts";

/** How a heading becomes an anchor: as on GitHub, with runs of hyphens made one, or with every mark made a hyphen. */
export type Slugs = "github" | "joined" | "hyphenated";

/** A folder of documents that a generator publishes. Links there follow its rules, and not a git host's. */
export interface DocSite {
  folder: string;
  /** Unknown where the site is built elsewhere. */
  slugs?: Slugs;
}

const MKDOCS = /^(?:mkdocs|properdocs|zensical)[\w.-]*\.(?:ya?ml|toml)$/;
const HYPHENATING = /^(?:\.vitepress|\.vuepress|conf\.py)$/;
const OTHERS =
  /^(?:(?:_config|_quarto|myst|\.gitbook|retype)\.ya?ml|(?:docusaurus|astro|eleventy|next|nuxt|gatsby|rspress|svelte|vocs|quartz|theme)[.-]config\.\w+|\.eleventy\.c?js|(?:book|hugo)\.(?:toml|ya?ml)|(?:docs|mint|docfx)\.json|_sidebar\.md|\.obsidian|archetypes|_layouts)$/;

/** So many links to pages with no ending, which lead nowhere on a git host, show that a folder is read as a site. */
const HABIT = 5;
const PAGE_LINK = /\]\((?![a-z]+:|#)((?:[\w./-]*\/)?[\w-]+)\/?(?:\.html)?[#)]/g;

/** Tells the site that a document is part of, by a generator's configuration or by how the documents around it link. */
export function sitesOf(tree: Tree): (path: string) => DocSite | undefined {
  const sites = new Map<string, DocSite>();
  for (const path of [...tree.files, ...tree.folders]) {
    const name = nameOf(path);
    // DocC finds a page or an image by its name, anywhere in the catalog.
    if (name.endsWith(".docc")) sites.set(path, { folder: path });
    const isDocsify = name === "index.html" && tree.texts.get(path)?.includes("$docsify");
    const slugs =
      MKDOCS.test(name) || isDocsify ? "joined" : HYPHENATING.test(name) ? "hyphenated" : OTHERS.test(name) && "github";
    if (!slugs) continue;
    const home = folderOf(path);
    const pages = MKDOCS.test(name)
      ? (/^docs_dir\s*[:=]\s*["']?([^\s"']+)/m.exec(tree.texts.get(path) ?? "")?.[1] ?? "docs")
      : "";
    // A site in a folder of its own usually publishes the `docs` beside it.
    for (const each of /^(?:web)?site$|^www$/.test(nameOf(home)) ? [pages, "../docs"] : [pages])
      sites.set(joined(home, each), { folder: joined(home, each), slugs });
  }
  const topOf = (path: string): string => foldersAround(path).at(-2) ?? "";
  const habits = new Map<string, DocSite | undefined>();
  const byHabit = (top: string): DocSite | undefined =>
    memo(habits, top, () => {
      const pages = [...tree.texts].filter(
        ([path]) => top !== "" && path.startsWith(`${top}/`) && roleOf(path) === "document",
      );
      const links = pages.flatMap(([path, text]) =>
        [...text.matchAll(PAGE_LINK)].filter(
          ([, target = ""]) =>
            !tree.has(joined(target.startsWith("/") ? "" : folderOf(path), `./${target}`)) &&
            !tree.hides(joined(folderOf(path), `./${target}`)),
        ),
      );
      return links.length >= Math.max(HABIT, pages.length / 4) ? { folder: top } : undefined;
    });
  return (path) => {
    const [site = byHabit(topOf(path))] = foldersAround(path).flatMap((folder) => sites.get(folder) ?? []);
    return site?.folder === "" && /^(?:[A-Z_-]+\.md$|\.)/.test(path) ? undefined : site;
  };
}
