import { jsonIn } from "@fieldwork/core";
import { nameOf, type Tree } from "./tree.ts";

const keysOf = (value: unknown): string[] => (typeof value === "object" && value !== null ? Object.keys(value) : []);

const packageIn = (text: string): Record<string, unknown> => Object(jsonIn(text.replace(/^\uFEFF/, "")));

export const packageNameIn = (text: string): string => nameOf(String(packageIn(text).name ?? ""));

export const scriptWords = (text: string): string[] => text.match(/[\w:.-]*\w/g) ?? [];

/** A package.json's scripts, and the packages that it installs. One that cannot be parsed may have any script that it names. */
export function scriptsIn(text: string): { scripts: string[]; packages: string[] } {
  const { scripts, dependencies, devDependencies, name } = packageIn(text);
  const isBroken = scripts === undefined && name === undefined;
  return {
    scripts: isBroken ? scriptWords(text) : keysOf(scripts),
    packages: [...keysOf(dependencies), ...keysOf(devDependencies)],
  };
}

/** The names under which the repository's own programs are run. */
export function programsOf({ texts, folders }: Tree): string[] {
  const names = [...texts].flatMap(([path, text]): string[] => {
    const file = nameOf(path);
    if (file === "package.json") {
      const { bin, name } = packageIn(text);
      return typeof bin === "string" ? [nameOf(String(name))] : keysOf(bin);
    }
    if (file === "go.mod") return /^module \S*?([\w-]+)(?:\/v\d+)?$/m.exec(text)?.slice(1) ?? [];
    if (file === "Cargo.toml") return text.match(/(?<=^name = ")[\w-]+/gm) ?? [];
    return /^(?:pyproject\.toml|setup\.(?:py|cfg))$/.test(file)
      ? (text.match(/[\w-]+(?= ?= ?["']?[\w.]+:\w)/g) ?? [])
      : [];
  });
  return [...new Set([...names, ...[...folders].flatMap((folder) => /^cmd\/([\w-]+)$/.exec(folder)?.[1] ?? [])])];
}

export interface Requirement {
  /** In lower case, as a document would name it. */
  name: string;
  version: string;
  /** The least version of a language or runtime that the project supports. */
  isFloor: boolean;
}

const VERSION = /(\d+(?:\.\d+){0,2})/.source;
const FLOORS: [file: RegExp, name: string, line: RegExp][] = [
  [/^package\.json$/, "node", new RegExp(`^\\s*"node":\\s*"[>=^~v ]*${VERSION}`)],
  [
    /^(?:pyproject\.toml|setup\.(?:py|cfg))$/,
    "python",
    new RegExp(`^\\s*(?:requires-python|python_requires|python)\\s*=\\s*["']?[>=^~ ]+${VERSION}`),
  ],
  [/^go\.mod$/, "go", new RegExp(`^go ${VERSION}`)],
  [/^Cargo\.toml$/, "rust", new RegExp(`^rust-version\\s*=\\s*"${VERSION}`)],
  [/\.gemspec$/, "ruby", new RegExp(`required_ruby_version\\s*=[^\\d]*${VERSION}`)],
  [/^composer\.json$/, "php", new RegExp(`^\\s*"php":\\s*"[>=^~ ]*${VERSION}`)],
];
const PINS: [file: RegExp, line: RegExp][] = [
  [/^(?:package|composer)\.json$/, new RegExp(`^\\s*"(?!version")([@\\w./-]+)":\\s*"[>=^~v]*${VERSION}`)],
  [/^package\.json$/, new RegExp(`"packageManager":\\s*"(\\w+)@${VERSION}`)],
  [
    /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[\w-]*\.txt)$/,
    new RegExp(`^\\s*["']?([\\w.-]+)(?:\\[.*\\])?\\s*[=>~]=\\s*${VERSION}`),
  ],
  [
    /^(?:Cargo|pyproject|\.?mise)\.toml$/,
    new RegExp(`^(?!version|edition|resolver)([\\w-]+)\\s*=\\s*(?:\\{\\s*version\\s*=\\s*)?"[=^~]*${VERSION}`),
  ],
  [/^Gemfile$/, new RegExp(`^\\s*gem ["']([\\w-]+)["'],\\s*["'][~>= ]*${VERSION}`)],
  [/^\.tool-versions$/, new RegExp(`^(\\w+?)(?:js|lang)? ${VERSION}`)],
];
const VERSION_FILES: Record<string, string> = {
  ".nvmrc": "node",
  ".node-version": "node",
  ".python-version": "python",
  ".ruby-version": "ruby",
};

export const isManifest = (path: string): boolean => {
  const file = nameOf(path);
  return (
    Object.hasOwn(VERSION_FILES, file) ||
    FLOORS.some(([name]) => name.test(file)) ||
    PINS.some(([name]) => name.test(file))
  );
};

/** The version that one line of a manifest asks for. */
export function requirementIn(path: string, text: string): Requirement | undefined {
  const file = nameOf(path);
  if (text.includes("||") && !text.includes('"node"')) return undefined;
  for (const [pattern, name, line] of FLOORS) {
    const version = pattern.test(file) && line.exec(text)?.[1];
    if (version) return { name, version, isFloor: true };
  }
  for (const [pattern, line] of PINS) {
    const [, name, version] = (pattern.test(file) && line.exec(text)) || [];
    if (name && version) return { name: name.toLowerCase(), version, isFloor: false };
  }
  const [name, version] = [VERSION_FILES[file], new RegExp(`^v?${VERSION}`).exec(text)?.[1]];
  return name && version ? { name, version, isFloor: false } : undefined;
}
