import { indexesOf, nearestPlace } from "@fieldwork/core";
import { slug } from "github-slugger";
import { inertMarkdown } from "./markdown-render.ts";

/** A passage of the source. `line` counts from 1, and picks among repeats. */
export interface Mark {
  quote: string;
  line?: number;
}

/** What rendering may add or take away. A quote can begin or end in the middle of any of these marks. */
const FORMATTING = /[\s*_`~#>|[\]\\]/g;
const bare = (text: string): string => text.replace(FORMATTING, "");

const linesOf = (block: HTMLElement): number[] => (block.dataset.lines ?? "").split(" ").map(Number);

/** Highlights a passage of `text` in its rendering, and returns where the highlight starts. */
export function highlight(root: HTMLElement, text: string, { quote, line }: Mark): Element | undefined {
  const place = nearestPlace(text, quote, line);
  const lines = text.split("\n");
  const first = place?.line ?? line;
  const spellings = [renderedWords(text, quote), quote].map(bare);
  if (first === undefined || first < 1 || first > lines.length) return markWords([root], spellings, () => 0);

  const blocks = [...root.querySelectorAll<HTMLElement>("[data-lines]")];
  const touching = blocks.filter((block) => {
    const [from = 0, to = 0] = linesOf(block);
    return from <= (place?.lastLine ?? first) && first <= to;
  });
  const outermost = touching.filter((block) => !touching.some((other) => other !== block && other.contains(block)));
  const [start = first] = outermost[0] ? linesOf(outermost[0]) : [];
  const above = text
    .slice(0, place?.offset ?? lines.slice(0, first - 1).join("\n").length)
    .split("\n")
    .slice(start - 1)
    .join("\n");
  const repeats = (words: string): number => indexesOf(bare(renderedWords(text, above)), words).length;
  const marked = markWords(outermost, spellings, repeats);
  if (marked) return marked;

  const block = touching.findLast((each) => (linesOf(each)[0] ?? 0) <= first) ?? touching[0];
  if (block) {
    block.classList.add("marked");
    return block;
  }
  // A comment or a link's definition is rendered as nothing, so its source is shown where it stands.
  const source = Object.assign(document.createElement("pre"), { className: "marked" });
  source.textContent = lines.slice(first - 1, place?.lastLine ?? first).join("\n");
  const next = blocks.find((each) => (linesOf(each)[0] ?? 0) > first);
  if (next) next.before(source);
  else root.append(source);
  return source;
}

/** The words of a part of `text`, whose links may be defined elsewhere in it. */
function renderedWords(text: string, part: string): string {
  const [markdown, definitions] = [inertMarkdown(() => undefined), {}];
  if (part.includes("]")) markdown.parse(text, definitions);
  // Out of its list, an indented line would pass for code.
  const html = markdown.render(part.replace(/^[ \t]+/gm, ""), definitions);
  return new DOMParser().parseFromString(html, "text/html").body.textContent;
}

/** Wraps the first of the spellings that the blocks hold, after passing over as many as `repeats` says. */
function markWords(blocks: Element[], spellings: string[], repeats: (words: string) => number): Element | undefined {
  const nodes: Node[] = [];
  for (const block of blocks)
    for (const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT); walker.nextNode(); )
      nodes.push(walker.currentNode);
  const shown = nodes.map(({ textContent }) => textContent ?? "").join("");
  const offsets = shown.split("").flatMap((character, offset) => (bare(character) ? offset : []));
  for (const words of spellings) {
    const found = indexesOf(bare(shown), words);
    const at = found[repeats(words)] ?? found.at(-1);
    if (at !== undefined) return wrap(nodes, offsets[at] ?? 0, (offsets[at + words.length - 1] ?? 0) + 1)[0];
  }
  return undefined;
}

/** `start` and `end` count through the nodes' texts. */
function wrap(nodes: Node[], start: number, end: number): Element[] {
  let passed = 0;
  return nodes.flatMap((node) => {
    const text = node.textContent ?? "";
    const [from, to] = [Math.max(0, start - passed), Math.min(text.length, end - passed)];
    passed += text.length;
    if (from >= to || text === "\n") return [];
    const [range, mark] = [new Range(), document.createElement("mark")];
    range.setStart(node, from);
    range.setEnd(node, to);
    range.surroundContents(mark);
    return mark;
  });
}

/** A link names a heading by its anchor, whose hyphens differ between site generators, or by its words. */
export function sectionIn(root: HTMLElement, section: string): Element | undefined {
  const anchors = [...root.querySelectorAll<HTMLElement>("[data-section]")];
  const loose = (name = ""): string => slug(name).replaceAll("-", "");
  return (
    anchors.find(({ dataset }) => dataset.section === section) ??
    anchors.find(({ dataset }) => loose(dataset.section) === loose(section))
  );
}

export function reveal(element: Element | undefined, block: ScrollLogicalPosition): void {
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  element?.scrollIntoView({ block });
}
