import { memo } from "@fieldwork/core";
import GithubSlugger, { slug } from "github-slugger";
import type { Slugs } from "../tree/sites.ts";
import type { Tree } from "../tree/tree.ts";
import type { Document } from "./document.ts";

const OWN_ID = /\{:?\s*(?:\/\*\s*)?#([^\s}*]+)[^}]*\}/;
const EXPLICIT =
  /<[a-z][^<>]*?\s(?:id|name)\s*=\s*["'{]*([^"'\s>}]+)|\{:?\s*(?:\/\*\s*)?#([^\s}*\\]+)|^\(([\w.-]+)\)=|\s\^([\w-]+)$/gi;

/** A heading's words as a reader sees them. */
export function plainTitle(title: string): string {
  return title
    .replace(/(?<!!)\[(`[^`]*`[^\]]*|[^\]`]*`[^`]*`)\]\([^)]*\)/g, "$1")
    .split(/(`[^`]*`)/)
    .map((part, at) =>
      at % 2 === 1
        ? part.slice(1, -1)
        : part
            .replace(OWN_ID, "")
            .replace(/!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|(?<!\\)<\/?[a-z][^<>]*>/gi, "")
            .replace(/\[([^\]]*)\](?:\([^)]*\)|\[[^\]]+\])/g, "$1")
            .replace(/&#?\w+;/g, "")
            .replace(/(?<![\w\\])(_{1,2})(\S.*?)\1(?!\w)/g, "$2"),
    )
    .join("");
}

export const explicitAnchorsIn = (text: string): string[] =>
  /[<{^=]/.test(text) ? [...text.matchAll(EXPLICIT)].map((match) => match.slice(1).join("")) : [];

/** The anchor that a link to this heading should have. */
export function anchorOf(title: string, slugs: Slugs): string {
  const words = plainTitle(title).trim();
  const made = slug(slugs === "hyphenated" ? words.replace(/[^\p{L}\p{N}]/gu, "-") : words);
  return OWN_ID.exec(title)?.[1] ?? (slugs === "github" ? made : made.replace(/-+/g, "-").replace(/^-|-$/g, ""));
}

/** An anchor without case, accents, punctuation and leading numbers, which is all that site generators differ in. */
export const looseAnchor = (anchor: string): string =>
  anchor
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replace(/^\d+(?=\D)/, "");

/** A link's anchor as it is, and without the number that a heading gets when it repeats an earlier one. */
export const looseReadings = (anchor: string): string[] => [anchor, anchor.replace(/[-_]\d+$/, "")].map(looseAnchor);

interface Anchors {
  /** As GitHub has them, in lower case. */
  exact: Set<string>;
  loose: Set<string>;
}

/** Headings that come from the code's own comments, a component or a template. */
const MADE =
  /^[ \t]*(?::::\s+(?!(?:tip|note|info|warning|danger|caution|details|important|raw|code-group)\b)\w|\{%[-\s]*for\b|\{\{[<%]|`{3,}\s*\{(?:eval-rst|auto)|<[A-Z]\w+[^>]{0,500}\/> *$|\{\{.*\}\} *$|#+ .*\{[{%])/m;
const INCLUDE =
  /^[ \t]*(?:-+8<-+|\{[%{!][-#\s]*(?:include|embed|render|partial)[\w-]*|\{!|<!--\s*@include:|import\s.*from(?=.*\.mdx?["'])|`{3,}\s*\{include\})\s*["']?(?:[.@]*\/)*([\w./-]*)/gm;

const makings = new WeakMap<Document, { isMade: boolean; included: string[] }>();

/** Whether a document may have an anchor that its own text does not show, once a generator has put the page together. */
export function mayGainAnchor(document: Document, anchor: string, tree: Tree): boolean {
  const { path, text } = document;
  const { isMade, included } = memo(makings, document, () => ({
    isMade: MADE.test(text),
    included: [...text.matchAll(INCLUDE)].map(([, name = ""]) => name),
  }));
  if (
    isMade ||
    /template|(?:include|partial|snippet|_common|_shared|fragment)s?\/|(?:^|\/)_(?!index)[\w-]+\.mdx?$/i.test(path)
  )
    return true;
  return included.some((name) => {
    const texts = tree.endingIn(name).flatMap((file) => tree.texts.get(file) ?? []);
    return (
      texts.length === 0 || texts.some((each) => MADE.test(each) || looseAnchor(each).includes(looseAnchor(anchor)))
    );
  });
}

const known = new WeakMap<Document, Anchors>();

export function holdsAnchor(document: Document, anchor: string, isLoose: boolean): boolean {
  const { exact, loose } = memo(known, document, () => anchorsOf(document));
  return exact.has(anchor.toLowerCase()) || (isLoose && looseReadings(anchor).some((each) => loose.has(each)));
}

function anchorsOf({ sections, lines, keys }: Document): Anchors {
  const slugger = new GithubSlugger();
  const all = [
    ...sections.flatMap(({ title }) => {
      const plain = plainTitle(title);
      return [slugger.slug(plain.trim()), slug(plain)];
    }),
    ...lines.flatMap((line) => (line.kind === "code" ? [] : explicitAnchorsIn(line.text))),
  ];
  // Some generators keep what looks like a tag or an entity in a heading.
  const titles = [
    // Others leave out a badge, a remark in brackets or a second name.
    ...sections.map(({ title }) => plainTitle(title.replace(/<(\w+)[^<>]*>.*<\/\1>/, "")).replace(/ [(/].*/, "")),
    ...sections.map(({ title }) => title.replace("&", "and")),
    ...sections.map(({ title }) => title.replace("&", "amp")),
    keys.get("title")?.value ?? "",
  ];
  return {
    exact: new Set(all.map((anchor) => anchor.toLowerCase())),
    loose: new Set([...all, ...titles].map(looseAnchor)),
  };
}
