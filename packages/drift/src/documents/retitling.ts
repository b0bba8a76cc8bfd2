import { roleOf } from "../tree/roles.ts";
import type { Tree } from "../tree/tree.ts";
import { anchorOf, looseAnchor } from "./anchors.ts";
import { headingIn, type Line } from "./document.ts";

const FRAGMENT = /(?<=[^\s#]#|\]: #)[^\s#)\]"'>|]+/g;

function anchorIn(text: string): string | undefined {
  const title = headingIn(text)?.title;
  return title && looseAnchor(anchorOf(title, "github"));
}

/** Whether these words in place of a heading would take away an anchor that some document may link to. */
export function losesLinkedAnchor({ texts }: Tree, line: Line, text: string): boolean {
  const anchor = line.kind === "text" && anchorIn(line.text);
  if (!anchor || anchor === anchorIn(text)) return false;
  return [...texts].some(
    ([path, each]) => roleOf(path) === "document" && each.match(FRAGMENT)?.some((name) => looseAnchor(name) === anchor),
  );
}
