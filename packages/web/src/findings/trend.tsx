import type { TrendPoint } from "@fieldwork/canvas/trend";
import { groupBy } from "@fieldwork/core";
import type { OpenFinding } from "@fieldwork/findings/finding";
import type { JSX } from "preact";
import { colourOfType } from "../colours.ts";
import { counted } from "../format.ts";
import { useRead } from "../hooks.ts";

const DOCUMENTS_NAMED = 5;
const DAY = 86_400;

/** Shown at once when the person comes back from another view. */
let known: TrendPoint[] | undefined;

interface Props {
  open: readonly OpenFinding[];
  onPick(file: string): void;
}

/** How many findings were open through the branch's history, and in which documents. */
export function Trend({ open, onPick }: Props): JSX.Element | null {
  const { data: past = known } = useRead("trend", {}, ["refs", "trend"]);
  known = past;
  const now = new Map([...groupBy(open, ({ file }) => file)].map(([file, { length }]) => [file, length]));
  const span = Date.now() / 1000 - (past?.[0]?.time ?? 0);
  const style: Intl.DateTimeFormatOptions =
    span > 400 * DAY
      ? { month: "short", year: "numeric" }
      : span > 2 * DAY
        ? { dateStyle: "medium" }
        : { timeStyle: "short" };
  const bars = [
    ...(past ?? []).map(({ commit, time, counts, failure }) => ({
      name: new Date(time * 1000).toLocaleString(undefined, style),
      commit,
      counts: counts && new Map(counts),
      failure,
    })),
    { name: "Now", commit: "", counts: now, failure: undefined },
  ];
  const peaks = new Map<string, number>();
  for (const { counts = [] } of bars)
    for (const [file, count] of counts) peaks.set(file, Math.max(peaks.get(file) ?? 0, count));
  const named = [...peaks]
    .sort(([a, x], [b, y]) => (now.get(b) ?? 0) - (now.get(a) ?? 0) || y - x)
    .slice(0, DOCUMENTS_NAMED)
    .map(([file], rank) => ({ file, colour: colourOfType(file, rank === 0 ? 0 : rank + 1) }));
  const totalOf = (counts?: Map<string, number>): number =>
    [...(counts?.values() ?? [])].reduce((sum, count) => sum + count, 0);
  const restOf = (counts?: Map<string, number>): number =>
    named.reduce((rest, { file }) => rest - (counts?.get(file) ?? 0), totalOf(counts));
  const most = Math.max(1, ...bars.map(({ counts }) => totalOf(counts)));
  const waiting = bars.filter(({ counts, failure }) => !counts && !failure).length;
  const failure = bars.find((bar) => bar.failure)?.failure;
  return (
    <figure class="trend" aria-label="Open findings over time" aria-busy={!past || waiting > 0}>
      <figcaption>
        <h2>Open findings over time</h2>
        {waiting > 0 && <small>Reading {counted(waiting, "more past commit")}…</small>}
        {failure && <small class="warning">Some commits could not be read: {failure}</small>}
      </figcaption>
      <ol class="bars">
        {bars.map(({ name, commit, counts }, at) => (
          <li
            key={commit}
            title={`${name}${commit && `, commit ${commit.slice(0, 7)}`}: ${counts ? counted(totalOf(counts), "finding") : "not known"}`}
          >
            <small>{counts ? totalOf(counts) : "·"}</small>
            <span class="rest" style={{ "--share": restOf(counts) / most }} />
            {named.toReversed().map(({ file, colour }) => (
              <span
                key={file}
                title={`${file}: ${counts?.get(file) ?? 0}`}
                style={{ "--share": (counts?.get(file) ?? 0) / most, background: colour }}
              />
            ))}
            {(at === 0 || at === bars.length - 1 || (bars.length > 6 && at === bars.length >> 1)) && (
              <time>{name}</time>
            )}
          </li>
        ))}
      </ol>
      <ul class="holders">
        {named.map(({ file, colour }) => (
          <li key={file}>
            <button
              type="button"
              class="quiet small"
              title={file}
              disabled={!now.has(file)}
              onClick={() => onPick(file)}
            >
              <span class="dot" style={{ color: colour }} />
              <span class="path">
                <bdi>{file}</bdi>
              </span>
              <strong>{now.get(file) ?? 0}</strong>
            </button>
          </li>
        ))}
        {peaks.size > named.length && (
          <li>
            <span class="dot rest" /> <span class="path">all others</span> <strong>{restOf(now)}</strong>
          </li>
        )}
      </ul>
    </figure>
  );
}
