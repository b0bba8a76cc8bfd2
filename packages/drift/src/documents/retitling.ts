import { roleOf } from "../tree/roles.ts";
import type { Tree } from "../tree/tree.ts";
import { anchorOf, looseAnchor, looseReadings } from "./anchors.ts";
import { headingIn, type Line } from "./document.ts";

const FRAGMENT = /(?<=[^\s#]#|\]: #)[^\s#)\]"'>|]+/g;

/** An underlined heading has no marks on its own line. */
const anchorIn = (text: string): string => looseAnchor(anchorOf(headingIn(text)?.title ?? text, "github"));

/** Whether these words in place of a heading would take away an anchor that some document may link to. */
export function losesLinkedAnchor({ texts }: Tree, line: Line, text: string): boolean {
  const anchor = line.section?.line === line.number && anchorIn(line.text);
  if (!anchor || anchor === anchorIn(text)) return false;
  const isIt = (name: string): boolean => looseReadings(name).includes(anchor);
  return [...texts].some(([path, each]) => roleOf(path) === "document" && each.match(FRAGMENT)?.some(isIt));
}
