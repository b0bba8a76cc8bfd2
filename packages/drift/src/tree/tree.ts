import { posix } from "node:path";
import { memo } from "@fieldwork/core";
import ignore, { type Ignore } from "ignore";
import { grouped } from "../words.ts";

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** The folders around a path, the nearest first and the top, which is "", last. */
export function foldersAround(path: string): string[] {
  const folder = folderOf(path);
  return folder === "" ? [""] : [folder, ...foldersAround(folder)];
}

/** Without its leading `./`, `../` or `/`, and its closing slash. */
export const tailOf = (path: string): string => path.replace(/^(?:\.{0,2}\/)+|\/$/g, "");

/** Without the numbers that put its folders and its file in order. */
export const unnumbered = (path: string): string => path.replace(/(?<=^|\/)\d+[-_]/g, "");

/** With no closing slash. It starts with `..` if it leaves the repository. */
export const joined = (folder: string, path: string): string =>
  posix.join(folder, path).replace(/\/$/, "").replace(/^\.$/, "");

/** The paths of a repository at one moment, and the texts that were read of it. */
export class Tree {
  readonly files: ReadonlySet<string>;
  readonly folders = new Set([""]);
  readonly #closed: ReadonlySet<string>;
  readonly #ignores = new Map<string, Ignore>();
  #byName: Map<string, string[]> | undefined;

  /** `closed` are the submodules and symlinks, behind which anything may lie. */
  constructor(
    files: Iterable<string>,
    readonly texts: ReadonlyMap<string, string>,
    closed: Iterable<string> = [],
  ) {
    this.files = new Set(files);
    this.#closed = new Set(closed);
    for (const file of this.files)
      for (let folder = folderOf(file); !this.folders.has(folder); folder = folderOf(folder)) this.folders.add(folder);
  }

  has(path: string): boolean {
    return this.files.has(path) || this.folders.has(path);
  }

  /** The files and folders whose path ends in these whole segments. */
  endingIn(tail: string): string[] {
    this.#byName ??= grouped([...this.files, ...this.folders].map((path) => [nameOf(path), path]));
    return (this.#byName.get(nameOf(tail)) ?? []).filter((path) => path === tail || path.endsWith(`/${tail}`));
  }

  /** Whether `.gitattributes` says that the file is vendored or generated. */
  isMarkedForeign(path: string): boolean {
    return this.#matches(
      ".gitattributes",
      path,
      (text) => text.match(/^\S+(?=.*\slinguist-(?:vendored|generated)(?:=true)?(?:\s|$))/gm) ?? [],
    );
  }

  #matches(name: string, path: string, patternsIn: (text: string) => string | string[]): boolean {
    return foldersAround(path).some((folder) => {
      const [file, rest] = folder === "" ? [name, path] : [`${folder}/${name}`, path.slice(folder.length + 1)];
      const text = this.texts.get(file);
      const matcher =
        text && memo(this.#ignores, file, () => ignore({ allowRelativePaths: true }).add(patternsIn(text)));
      return matcher && (matcher.ignores(rest) || matcher.ignores(`${rest}/`));
    });
  }

  /** Whether git cannot tell if the path exists: it is outside, ignored as a build's output is, or in a submodule. */
  hides(path: string): boolean {
    if (path === "" || /^\.\.(?:\/|$)|^\//.test(path)) return true;
    return (
      foldersAround(path).some((folder) => this.#closed.has(folder)) ||
      this.#matches(".gitignore", path, (text) => text)
    );
  }
}
