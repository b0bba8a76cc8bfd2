import { existsSync, lstatSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIG_FILE, isDocument } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { IGNORED } from "@fieldwork/git/checkout/ignored";
import { isToolFolder, isWorkspaceOwn, type Layout } from "@fieldwork/store/layout";
import type { Skipped } from "./import-sources.ts";

/** Prose in other formats. Nobody expects code or images to be read as notes, so those are not listed. */
export const isOtherProse = (file: string): boolean =>
  /\.(?:rst|adoc|asciidoc|org|textile|rdoc|pod|(?:media)?wiki|tex|txt|html?|rtf|mdown|mkd|rmd|qmd|ipynb|docx?|odt|pdf)$/i.test(
    file,
  );

const isProse = (file: string): boolean => isDocument(file) || isOtherProse(file);

/** What a person might expect a mount to read, and it does not. */
export async function leftOutOf(repository: Repository, layout: Layout, mounted: string): Promise<Skipped[]> {
  const list = (...options: string[]) => repository.listFiles(mounted, "--others", "--exclude-standard", ...options);
  const reasonFor = (file: string): string | undefined => {
    const at = resolve(repository.root, file);
    const stat = lstatSync(at, { throwIfNoEntry: false });
    if (stat?.isDirectory()) return "another repository";
    if (stat?.isSymbolicLink())
      return isProse(file) || (existsSync(at) && statSync(at).isDirectory()) ? "a symlink" : undefined;
    if (!isDocument(file)) return isOtherProse(file) && layout.isSelected(file) ? "not markdown" : undefined;
    if (!stat || layout.slotOf(file)?.area === "mount") return undefined;
    if (isWorkspaceOwn(file)) return "part of the workspace itself";
    if (!layout.isSelected(file)) return `left out by include or exclude in ${CONFIG_FILE}`;
    return file.split("/").some(isToolFolder) ? "in a tool's own folder" : "hidden";
  };
  const [seen, ignored] = await Promise.all([list("--cached"), list("--ignored", "--directory")]);
  return [
    ...seen.map((file) => ({ file, reason: reasonFor(file) })),
    ...ignored
      .filter((file) => isProse(file) || (file.endsWith("/") && !file.split("/").some(isToolFolder)))
      .map((file) => ({ file, reason: IGNORED })),
  ].flatMap(({ file, reason }) => (reason ? { file, reason } : []));
}
