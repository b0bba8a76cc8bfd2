import { readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digest, sha256 } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { Invocable } from "./invocable.ts";

const CODE = /\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|php|lua|jar|wasm)$/;
const JAVASCRIPT_IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?["'](\.\.?\/[^"'\n]{1,500})["']/g;
const PYTHON_IMPORT = /^[ \t]*(?:from|import)[ \t]+\.?([\w.]{1,200})/gm;
const MOST_FILES = 500;
const SAVE_MS = 200;

/** Each file of some code, with a hash of its bytes. */
export type CodeFiles = Record<string, string>;

const isFile = (path: string): boolean => {
  try {
    return statSync(path).isFile();
  } catch {
    // A word of a command line need not be a path at all.
    return false;
  }
};

const read = (path: string): Buffer | undefined => (isFile(path) ? readFileSync(path) : undefined);
const hashOf = (bytes: Buffer | undefined): string => (bytes ? sha256(bytes) : "missing");

function importsOf(file: string, text: string): string[] {
  const isPython = extname(file) === ".py";
  const endings = isPython ? [".py", "/__init__.py"] : ["", ".js", ".ts", "/index.js"];
  return [...text.matchAll(isPython ? PYTHON_IMPORT : JAVASCRIPT_IMPORT)].flatMap(([, name = ""]) => {
    const stem = join(dirname(file), isPython ? name.replaceAll(".", "/") : name);
    return endings.map((ending) => stem + ending).find(isFile) ?? [];
  });
}

/**
 * The scripts that a command line names, with what they import by path. Its other files are data, which may change
 * while it runs. A bundle's entry names its parts by their hashes, so it stands for them all.
 */
export function codeOf(
  { root }: Repository,
  { executable, builtIn }: Pick<Invocable, "executable" | "builtIn">,
): CodeFiles {
  const isScript = (word: string, at: number): boolean => CODE.test(word) || (at === 0 && /^(?!\/).*\//.test(word));
  const paths = new Set(
    executable
      .filter(isScript)
      .map((word) => resolve(root, word))
      .filter(isFile),
  );
  const files: CodeFiles = {};
  for (const path of paths) {
    const bytes = read(path);
    files[relative(root, path)] = hashOf(bytes);
    if (!builtIn && paths.size < MOST_FILES) for (const next of importsOf(path, String(bytes))) paths.add(next);
  }
  return files;
}

/** Loaded code beside the same files as they are now. */
export async function driftOf(
  { root }: Repository,
  loaded: CodeFiles,
): Promise<{ loaded: string; source: string; changed: string[] }> {
  const look = (): CodeFiles =>
    Object.fromEntries(Object.keys(loaded).map((path) => [path, hashOf(read(resolve(root, path)))]));
  // An editor or a build that writes the same bytes again leaves the file empty or missing for a moment.
  if (identityOf(look()) !== identityOf(loaded)) await sleep(SAVE_MS);
  const source = look();
  const changed = Object.keys(loaded).filter((path) => loaded[path] !== source[path]);
  return {
    loaded: identityOf(loaded),
    source: identityOf(source),
    changed: changed.map((path) => (path.startsWith("..") ? basename(path) : path)),
  };
}

/** Changes whenever one of these files may have, and costs no reading. */
export function stampOf({ root }: Repository, files: CodeFiles): string {
  return Object.keys(files)
    .map((path) => statSync(resolve(root, path), { throwIfNoEntry: false }))
    .map((stat) => `${stat?.ctimeMs} ${stat?.size} ${stat?.ino}`)
    .join();
}

export const identityOf = (files: CodeFiles): string => `sha256:${digest(Object.values(files), 16)}`;

/** A hash of these invocables' definitions and code, which changes when their behaviour can. */
export function causeOf(repository: Repository, invocables: readonly Invocable[]): string {
  const parts = invocables.map((each) =>
    digest([each.builtIn || each.executable, each.timeoutMs, Object.values(codeOf(repository, each))], 16),
  );
  return `sha256:${digest([...new Set(parts)].sort(), 16)}`;
}
