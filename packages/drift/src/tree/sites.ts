import { folderOf, foldersAround, joined, nameOf, type Tree } from "./tree.ts";

/** The files that show a folder to be the home of a generated site. */
const MARKS =
  /^(?:(?:mkdocs|properdocs|_config|_quarto|myst|\.gitbook|retype)\.ya?ml|(?:docusaurus|astro|eleventy|next|nuxt|gatsby|rspress|svelte|vocs|quartz|theme)[.-]config\.\w+|\.eleventy\.c?js|(?:book|hugo|zensical)\.(?:toml|ya?ml)|(?:docs|mint|docfx)\.json|conf\.py|_sidebar\.md|\.vitepress|\.vuepress|\.obsidian|archetypes|layouts|_layouts)$/;

/** Tells the documents that a generator publishes, where links follow its rules, from those that are read on a git host. */
export function sitesOf(tree: Tree): (path: string) => string | undefined {
  const homes = new Map<string, string>();
  for (const path of [...tree.files, ...tree.folders]) {
    if (!MARKS.test(nameOf(path))) continue;
    const [folder, config] = [folderOf(path), tree.texts.get(path) ?? ""];
    const isMkDocs = /^(?:mkdocs|properdocs|zensical)/.test(nameOf(path));
    const pages = isMkDocs ? joined(folder, /^docs_dir\s*[:=]\s*["']?([^\s"']+)/m.exec(config)?.[1] ?? "docs") : folder;
    homes.set(pages, pages);
    // A site in a folder of its own usually publishes the `docs` beside it.
    if (/^(?:web)?site$|^www$/.test(nameOf(folder))) homes.set(joined(folder, "../docs"), joined(folder, "../docs"));
  }
  return (path) => {
    const home = foldersAround(path).find((folder) => homes.has(folder));
    return home === "" && /^(?:[A-Z_-]+\.md$|\.)/.test(path) ? undefined : home;
  };
}
