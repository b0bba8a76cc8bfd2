import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";

/** A link's destination, a reference's, an attribute's or a template's path, and a bare URL. */
const ADDRESS =
  /\]\(<?([^\s()<>]{1,500})|\]: *<?([^\s<>]{1,500})|["']([^\s"'<>]{0,250}[/.][^\s"'<>]{1,250})["']|\bhttps?:\/\/[^\s/]{1,200}(\/[^\s()<>"']{1,500})/g;

/**
 * What is left of a page's path in any address of it. Site generators change the root, the extension, the case and
 * the serial number, and serve an index as its folder.
 */
function slugOf(path: string): string {
  const parts = path
    .toLowerCase()
    .replace(/[#?].*/, "")
    .split("/")
    .map((part) => part.replace(/\.(?:md[cx]?|markdown|html?)$|^\d+[-_]|%20|[^\p{L}\p{N}]/gu, ""));
  return parts.findLast((part) => !/^(?:index|readme|)$/.test(part)) ?? "";
}

const slugsIn = memoised(
  ({ text }: Note): ReadonlySet<string> =>
    new Set(Array.from(text.matchAll(ADDRESS), ([, ...found]) => slugOf(found.find(Boolean) ?? ""))),
);

const slugsOf = memoised(({ id, addresses }: Note): string[] => [id, ...addresses].map(slugOf).filter(Boolean));

/** By a link, a placement, a site address or a URL. Two pages of one name are not told apart, which errs towards silence. */
export function pointsTo(from: Note, to: Note): boolean {
  return from.links.has(to.id) || slugsOf(to).some((slug) => slugsIn(from).has(slug));
}

export const areConnected = (a: Note, b: Note): boolean => pointsTo(a, b) || pointsTo(b, a);
