import { lstatSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { LIMITS } from "@fieldwork/core";
import type { PrivateCheckout } from "@fieldwork/git/checkout/private-checkout";
import type { Dispatch } from "../dispatch.ts";
import { isUnder } from "../file-access.ts";

/** So many files are read, those nearest the top first. Beyond that they are installed packages and the like. */
const MOST_READ = 2000;

const depthOf = (path: string): number => path.split("/").length;

/**
 * Splits the ignored files that a program made. `work` is notes, and files that `tookOver` a tracked file's text.
 * `rest` is by-products, each named by its topmost ignored folder.
 */
export async function sortIgnored(
  { run: { start } }: Dispatch,
  checkout: PrivateCheckout,
  tookOver: (path: string, read: () => Buffer | undefined) => boolean,
): Promise<{ work: string[]; rest: string[] }> {
  const files = (await checkout.ignored("files")).sort((a, b) => depthOf(a) - depthOf(b));
  if (files.length === 0) return { work: [], rest: [] };
  // Where the whole workspace is mounted, every package's README would count as a note.
  const roots = start.layout.roots.filter((root) => !root.startsWith("."));
  const isNote = (path: string): boolean =>
    roots.some((root) => isUnder(path, root)) && start.layout.slotOf(path) !== undefined;
  const read = (path: string): Buffer | undefined => {
    try {
      const file = resolve(checkout.root, path);
      const stat = lstatSync(file);
      return stat.isFile() && stat.size <= LIMITS.fileBytes ? readFileSync(file) : undefined;
    } catch {
      // One that cannot be read is set aside with the rest.
      return undefined;
    }
  };
  const work = new Set(
    files.filter((path, at) => isNote(path) || (at < MOST_READ && tookOver(path, () => read(path)))),
  );
  const others = files.filter((path) => !work.has(path));
  const tops = await checkout.ignored("folders");
  const folders = tops.filter((top) => top.endsWith("/"));
  const isTopmost = (path: string): boolean => !folders.some((folder) => folder !== path && path.startsWith(folder));
  const holdsOther = (top: string): boolean =>
    top.endsWith("/") ? others.some((path) => path.startsWith(top)) : !work.has(top);
  return { work: [...work], rest: tops.filter((top) => holdsOther(top) && isTopmost(top)) };
}
