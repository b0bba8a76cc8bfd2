import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true });
/** Lower ranks are cut first: headings by their level, then blocks by their depth, and only then within a block. */
const RANK = { block: 7, line: 40, sentence: 30, word: 50 };

interface Cut {
  at: number;
  rank: number;
}

/** Where a block of markdown starts. Nothing inside a code block is one, and a heading stays with what follows it. */
function blockCuts(text: string): Cut[] {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const tokens = markdown.parse(text, {});
  return tokens.flatMap(({ map, type, tag, level }, at) => {
    if (!map || type === "inline" || tokens[at - 1]?.type === "heading_close") return [];
    const rank = type === "heading_open" && level === 0 ? Number(tag.slice(1)) : RANK.block + level;
    return { at: starts[map[0]] ?? 0, rank };
  });
}

const WITHIN_A_BLOCK: [RegExp, number][] = [
  [/[.!?]["”’)]?\s+|[。！？]/g, RANK.sentence],
  [/\n/g, RANK.line],
  [/\s+/g, RANK.word],
];

/** The best place to cut `text` between `from` and `to`: of the lowest rank, the nearest to the middle. */
function cutIn(text: string, from: number, to: number, blocks: Cut[]): number {
  const middle = (from + to) / 2;
  // A cut that leaves a tiny piece is ranked as one level worse.
  const margin = Math.min((to - from) / 8, 120);
  const best = (cuts: Cut[]): number | undefined =>
    cuts
      .filter(({ at }) => at - from > margin && to - at > margin)
      .sort((a, b) => a.rank - b.rank || Math.abs(a.at - middle) - Math.abs(b.at - middle))[0]?.at;
  let at = best(blocks);
  for (const [pattern, rank] of WITHIN_A_BLOCK) {
    at ??= best(
      Array.from(text.slice(from, to).matchAll(pattern), (m) => ({ at: from + m.index + m[0].length, rank })),
    );
  }
  at ??= Math.floor(middle);
  // Never cut inside a surrogate pair.
  return /[\udc00-\udfff]/.test(text[at] ?? "") ? at - 1 : at;
}

/** Halves a text again and again until no piece is longer than `most`. Joined, the pieces are the text. */
export function piecesOf(text: string, most: number): string[] {
  const pieces: string[] = [];
  const pending = [{ from: 0, to: text.length, blocks: text.length > most ? blockCuts(text) : [] }];
  for (let span = pending.pop(); span; span = pending.pop()) {
    const { from, to, blocks } = span;
    if (to - from <= most) {
      pieces.push(text.slice(from, to));
      continue;
    }
    const at = cutIn(text, from, to, blocks);
    pending.push(
      { from: at, to, blocks: blocks.filter((cut) => cut.at > at) },
      { from, to: at, blocks: blocks.filter((cut) => cut.at < at) },
    );
  }
  return pieces;
}
