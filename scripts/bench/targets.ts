import { LAYOUTS } from "./corpus/notes.ts";
import { type Case, type Figure, type Figures, type Row, rounded, shown, titleOf } from "./figures.ts";
import { ROW } from "./rows.ts";
import { table, tableByCase } from "./tables.ts";
import { TRIAD } from "./triad.ts";

const [SMALL, LARGE] = [10_000, 100_000];

/** One of our rows beside a peer's, with how many times as fast it should be at 10,000 chunks. */
type Pair = [what: string, own: Row, peer: Row, target?: number];

const ONE_SHOT = [
  ["`scope`", ROW.intersection],
  ["`search`", ROW.search],
  ["`show`", ROW.show],
] as const;

const PAIRS: Pair[] = [
  ["Protocol writes, one at a time", ["protocol", ROW.writes], ["git", ROW.writes], 30],
  ["Protocol writes, 16 at a time", ["protocol", ROW.overlapped], ["git", ROW.writes], 30],
  ["Protocol intersection", ["protocol", ROW.intersection], ["server-memory", ROW.intersection], 60],
  ["Protocol intersection, repeated", ["protocol", ROW.intersectionAgain], ["server-memory", ROW.intersection], 60],
  ["Protocol search", ["protocol", ROW.search], ["server-memory", ROW.search], 40],
  ["Protocol search, repeated", ["protocol", ROW.searchAgain], ["server-memory", ROW.search], 40],
  ...[ROW.intersection, ROW.search, ROW.write, ROW.start, ROW.firstWrite].map(
    (what): Pair => [`MCP: ${what.toLowerCase()}`, ["mcp", what], ["server-memory", what]],
  ),
  ...ONE_SHOT.flatMap(([command, what]): Pair[] => [
    [command, ["commands", what], ["mulch", what], 3],
    [command, ["commands", what], ["backlog.md", what], 40],
    [command, ["commands", what], ["git", what]],
  ]),
  ...["mulch", "backlog.md", "git"].map((peer): Pair => ["`add`", ["commands", ROW.write], [peer, ROW.write]]),
  ["First command, building the index", ["index", ROW.firstCommand], ["backlog.md", ROW.intersection], 1],
  ["First command, building the index", ["index", ROW.firstCommand], ["mulch", ROW.search]],
];

/** How much slower each row may be at 100,000 chunks than at 10,000. */
const GROWTH: [Row, most: number][] = [
  ...[ROW.writes, ROW.overlapped, ROW.intersection, ROW.intersectionAgain, ROW.search, ROW.searchAgain].map(
    (what): [Row, number] => [["protocol", what], 1.5],
  ),
  [["index", ROW.firstCommand], 12],
  ...[ROW.check, ROW.listing, ROW.importing].map((what): [Row, number] => [["commands", what], 12]),
  [["runs", ROW.exec], 12],
  [["runs", ROW.firstSync], 12],
  [["web", ROW.picture], 12],
];

const LIMITS: [Row, under: number][] = [
  [["triad", TRIAD.edit], 2000],
  [["triad", TRIAD.unchanged], 1],
  [["storage", ROW.placement], 4000],
];
const MEMORY = { sections: ["index", "commands", "protocol", "mcp", "web", "watch"], under: 500 };

/** A time-out is a least time. */
function millisecondsOf({ value, unit }: Figure): number {
  if (typeof value === "string") return 1000 * Number(/^over (\d+) s$/.exec(value)?.[1]);
  return unit === "a second" ? 1000 / value : value;
}

/** How many times as long `a` takes as `b`. Only `a` may have timed out. */
function ratio(a: Figure | undefined, b: Figure | undefined): { times: number; text: string } | undefined {
  const times = a && typeof b?.value === "number" ? millisecondsOf(a) / millisecondsOf(b) : Number.NaN;
  const text = times < 100 && times >= 1 ? times.toFixed(1) : rounded(times);
  return Number.isNaN(times) ? undefined : { times, text: typeof a?.value === "string" ? `over ${text}` : text };
}

/** With `under`, only the ratios below that. */
export function ratioTable(figures: Figures, under = Number.POSITIVE_INFINITY): string | undefined {
  const cell = (own: Row, peer: Row, where: Case): string | undefined => {
    const found = ratio(peerIn(figures, peer, where), figures.find(own, where));
    return found && found.times < under ? found.text : undefined;
  };
  return tableByCase(
    figures.cases,
    PAIRS.map(([what, own, peer]) => [`${what}, beside ${peer[0]}`, (where) => cell(own, peer, where)]),
  );
}

/** Only git shares our folders. The other peers have a store of their own, and are timed once for each size. */
const peerIn = (figures: Figures, peer: Row, where: Case): Figure | undefined =>
  figures.find(peer, peer[0] === "git" ? where : { ...where, layout: "flat" });

interface Outcome {
  where: string;
  text: string;
  isMet: boolean;
}

function verdict(path: string, target: string, found: readonly (Outcome | undefined)[]): string[] {
  const outcomes = found.flatMap((each) => each ?? []);
  const missed = outcomes.filter(({ isMet }) => !isMet).map(({ where }) => where);
  const word = missed.length === outcomes.length ? "**Missed**" : `**Missed**: ${missed.join(", ")}`;
  const measured = outcomes.map(({ where, text }) => `${text} (${where})`).join(", ");
  return [path, target, measured, outcomes.length === 0 ? "Not measured" : missed.length === 0 ? "Met" : word];
}

/** Each target is judged in every layout that was measured. */
export function targetTable(figures: Figures): string {
  const byLayout = (measure: (where: Case) => ReturnType<typeof ratio>, isMet: (times: number) => boolean): Outcome[] =>
    LAYOUTS.flatMap((layout) => {
      const found = measure({ size: SMALL, layout });
      return found ? { where: layout, text: found.text, isMet: isMet(found.times) } : [];
    });
  const under = (figure: Figure | undefined, limit: number, where: string): Outcome | undefined =>
    typeof figure?.value === "number" ? { where, text: shown(figure), isMet: figure.value < limit } : undefined;
  const peaks = MEMORY.sections.map((section) => {
    const all = figures.all.filter((each) => each.section === section && each.unit === "MB" && each.size === LARGE);
    const [most] = all.filter(({ what }) => what.startsWith(ROW.memory)).sort((a, b) => +b.value - +a.value);
    return under(most, MEMORY.under, section);
  });
  return table(
    ["Path", "Target", "Measured", "Verdict"],
    [
      ...PAIRS.flatMap(([what, own, peer, target]) => {
        if (target === undefined) return [];
        const measure = (at: Case): ReturnType<typeof ratio> => ratio(peerIn(figures, peer, at), figures.find(own, at));
        const wanted = target === 1 ? `Faster than one ${peer[0]} query` : `${target} times ${peer[0]}`;
        return [
          verdict(
            what,
            wanted,
            byLayout(measure, (times) => times >= target),
          ),
        ];
      }),
      ...ONE_SHOT.map(([command, what]) => {
        const measure = (at: Case): ReturnType<typeof ratio> =>
          ratio(figures.find(["commands", what], at), figures.find(["commands", ROW.emptyNode], at));
        return verdict(
          command,
          "At most 3 empty Node starts",
          byLayout(measure, (times) => times <= 3),
        );
      }),
      ...GROWTH.map(([row, most]) => {
        const measure = (at: Case): ReturnType<typeof ratio> =>
          ratio(figures.find(row, { ...at, size: LARGE }), figures.find(row, at));
        const path = `Growth of ${row[0]}: ${row[1].replace(/^./, (first) => first.toLowerCase())}`;
        return verdict(
          path,
          `At most ${most} times`,
          byLayout(measure, (times) => times <= most),
        );
      }),
      verdict("Memory without models at 100,000 chunks", `Under ${MEMORY.under} MB`, peaks),
      ...LIMITS.map(([row, limit]) => {
        const found = figures.cases.flatMap((where) => figures.find(row, where) ?? []);
        const target =
          limit === 1 ? "None" : `Under ${shown({ value: limit, unit: row[0] === "triad" ? "ms" : "bytes" })}`;
        return verdict(
          row[1],
          target,
          found.map((each) => under(each, limit, titleOf(each))),
        );
      }),
    ],
  );
}
