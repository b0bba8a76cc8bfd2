import type { DriftFinding } from "./drift.ts";

/**
 * The column, from 1, at which a finding's words start. Where the line has them more than once, those that the fix
 * changes are meant, or else the first that are no part of a longer word or of a link's label.
 */
export function columnOf({ text, quote, fix }: DriftFinding): number {
  const starts: number[] = [];
  for (let at = quote ? text.indexOf(quote) : -1; at >= 0; at = text.indexOf(quote, at + 1)) starts.push(at);
  let changed = 0;
  while (fix && changed < text.length && text[changed] === fix.text[changed]) changed++;
  const isChanged = (at: number): boolean => fix !== undefined && at <= changed && changed <= at + quote.length;
  const standsAlone = (at: number): boolean =>
    !/\w/.test(text[at - 1] ?? "") && !/^(?:\w|`?\]\()/.test(text.slice(at + quote.length));
  return (starts.find(isChanged) ?? starts.find(standsAlone) ?? starts[0] ?? 0) + 1;
}
