import picomatch from "picomatch";

export const CONFIG_FILE = "fieldwork.yaml";
/** The replacement character, which stands in a decoded path for bytes that are not UTF-8. */
export const UNDECODED = "\uFFFD";

const DOCUMENT =
  /\.(?:md|markdown|mdx|mdc)$|(?:^|\/)\.(?:cursor|windsurf|cline|roo)rules$|(?:^|\/)\.(?:rules|goosehints)$/i;

/** Markdown in its several forms, and the rule files that coding agents read. */
export const isDocument = (path: string): boolean => DOCUMENT.test(path);

/** Tests paths against globs. A glob that matches a folder also matches everything in it. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const bare = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, ""));
  return picomatch(
    bare.flatMap((glob) => (glob === "" || glob === "." ? "**" : [glob, `${glob}/**`])),
    { dot: true, nonegate: true },
  );
}

/** The `include` and `exclude` globs of `fieldwork.yaml`, for paths relative to the workspace. */
export interface PathSelection {
  include?: string[];
  exclude?: string[];
}

export function selectorOf({ include, exclude = [] }: PathSelection): (path: string) => boolean {
  const [isIncluded, isExcluded] = [include ? matcherOf(include) : () => true, matcherOf(exclude)];
  return (path) => isIncluded(path) && !isExcluded(path);
}
