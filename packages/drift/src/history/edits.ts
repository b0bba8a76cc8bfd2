import { diffArrays } from "diff";
import { splitWords, type Token, tokensOf } from "../words.ts";
import type { ChangedLine, Hunk, Swap } from "./step.ts";

/** How far from its own place in a hunk a line's new form is sought. */
const REACH = 12;
const LEAST_SHARED = 0.5;
const SAME_BODY = 0.75;
/** More changed tokens than this are a rewrite, in which no word stands for another. */
const MOST_CHANGED = 40;

/** A row of pictures, such as badges or contributors, says nothing and is shuffled often. */
const wordSetOf = (line: string): Set<string> =>
  new Set(line.length > 400 && line.split("<img", 4).length > 3 ? [] : splitWords(line));

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

/** Pairs the lines of a hunk with their new forms, the likest first. */
export function editsIn(file: string, { removed, added, newLine }: Hunk): ChangedLine[] {
  if (removed.length === 0 || added.length === 0) return [];
  const [olds, news] = [removed.map(wordSetOf), added.map(wordSetOf)];
  const pairs: [score: number, from: number, to: number][] = [];
  for (const [from, words] of olds.entries())
    for (let to = Math.max(from - REACH, 0); to < Math.min(from + REACH + 1, news.length); to++) {
      const others = news[to] ?? new Set();
      // A short line that keeps its place is the same line, though none of its words stay.
      const inPlace =
        from === to && olds.length === news.length && words.size === others.size && words.size <= 2 && words.size > 0;
      const score = Math.max(likeness(words, others), inPlace ? LEAST_SHARED : 0);
      if (score >= LEAST_SHARED) pairs.push([score - Math.abs(from - to) / 1000, from, to]);
    }
  const [paired, given] = [new Map<number, number>(), new Set<number>()];
  for (const [, from, to] of pairs.sort((a, b) => b[0] - a[0])) {
    if (paired.has(from) || given.has(to)) continue;
    paired.set(from, to);
    given.add(to);
  }
  return [...paired].flatMap(([from, to]) => {
    const [before, after] = [removed[from]?.trim() ?? "", added[to]?.trim() ?? ""];
    const [oldBody, newBody] = [olds[from + 1], news[to + 1]];
    const opensRewrite = /[:{]$/.test(before) && oldBody && newBody && likeness(oldBody, newBody) < SAME_BODY;
    return before === after
      ? []
      : {
          file,
          line: newLine + to,
          before,
          after,
          swaps: swapsBetween(before, after),
          opensRewrite: opensRewrite || undefined,
        };
  });
}

/** Whether an edit of code changed one thing and nothing else, so that it alone shows a rename. */
export const isPlainRename = ({ swaps, before, after, opensRewrite }: ChangedLine): boolean =>
  !opensRewrite &&
  swaps.filter(([start, end, newStart, newEnd]) => /\w/.test(before.slice(start, end) + after.slice(newStart, newEnd)))
    .length <= 1;

function swapsBetween(before: string, after: string): Swap[] {
  const [olds, news] = [tokensOf(before), tokensOf(after)];
  let [head, tail] = [0, 0];
  const most = Math.min(olds.length, news.length);
  while (head < most && olds[head]?.text === news[head]?.text) head++;
  while (head + tail < most && olds.at(-1 - tail)?.text === news.at(-1 - tail)?.text) tail++;
  const middle = (tokens: Token[]): string[] => tokens.slice(head, tokens.length - tail).map(({ text }) => text);
  const [gone, come] = [middle(olds), middle(news)];
  const runs: [from: number, to: number, newFrom: number, newTo: number][] = [];
  if (!gone.some((token) => come.includes(token))) runs.push([head, head + gone.length, head, head + come.length]);
  else {
    let [at, newAt] = [head, head];
    for (const { added, removed, count } of diffArrays(gone, come, { maxEditLength: MOST_CHANGED }) ?? []) {
      const [to, newTo] = [added ? at : at + count, removed ? newAt : newAt + count];
      const last = runs.at(-1);
      // One mark that happens to stay, as the slash from `a/b` to `c/d`, does not part a change in two.
      const joins = last && (last[1] === at || (last[1] === at - 1 && /^[./:]$/.test(olds[at - 1]?.text ?? "")));
      if ((added || removed) && joins) [last[1], last[3]] = [to, newTo];
      else if (added || removed) runs.push([at, to, newAt, newTo]);
      [at, newAt] = [to, newTo];
    }
  }
  const span = (tokens: Token[], from: number, to: number): [number, number] => {
    const edge = tokens[from - 1]?.end ?? 0;
    return from === to ? [edge, edge] : [tokens[from]?.start ?? 0, tokens[to - 1]?.end ?? 0];
  };
  return runs
    .filter(([from, to, newFrom, newTo]) => from < to || newFrom < newTo)
    .map(([from, to, newFrom, newTo]) => [...span(olds, from, to), ...span(news, newFrom, newTo)]);
}
