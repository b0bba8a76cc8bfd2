import { type Changes, type Chunk, DRIFT, oneLine } from "@fieldwork/core";
import type { WordChange } from "@fieldwork/core/diff/words";
import type { CitedPlacement, StateDiff } from "@fieldwork/workspace/diff/diff";
import type { ChunkChange } from "@fieldwork/workspace/diff/shape";
import { gist, noteAt, relation, renderLink } from "./chunks.ts";
import { bold, dim, green, lines, paragraphs, red, wrapped, yellow } from "./terminal.ts";

const CONTEXT_WORDS = 6;

/** The changed words, marked as git marks them, with a few of their neighbours. */
function renderWords(changes: readonly WordChange[]): string {
  const shown = changes.map(({ op, text }, at) => {
    if (op !== "keep") return op === "add" ? green(`{+${text}+}`) : red(`[-${text}-]`);
    const words = text.split(/(?<=\s)(?=\S)/);
    if (words.length <= 2 * CONTEXT_WORDS) return text;
    return [
      at > 0 ? words.slice(0, CONTEXT_WORDS).join("") : "",
      "… ",
      at < changes.length - 1 ? words.slice(-CONTEXT_WORDS).join("") : "",
    ].join("");
  });
  return shown.join("");
}

/** The changes on each line of the new text that has any, by how many lines lie above it. */
function byLine(changes: readonly WordChange[]): [number, WordChange[]][] {
  let [above, row]: [number, WordChange[]] = [0, []];
  const rows: [number, WordChange[]][] = [[above, row]];
  for (const { op, text } of changes) {
    const [first = "", ...rest] = text.split("\n");
    if (op !== "remove") above += rest.length;
    row.push({ op, text: op === "keep" ? first : text });
    if (op !== "keep" || rest.length === 0) continue;
    row = [{ op, text: rest.at(-1) ?? "" }];
    rows.push([above, row]);
  }
  return rows.filter(([, words]) => words.some(({ op }) => op !== "keep"));
}

const value = (data: unknown): string => (data === undefined ? "(none)" : oneLine(JSON.stringify(data), 200));

function changeLines({ id, name, spec, keys, text = [] }: ChunkChange, { places }: StateDiff): string {
  const { file, line = 1 } = places[id] ?? {};
  const pairs = [...(name ? [{ key: "name", ...name }] : []), ...(spec ? [{ key: "spec", ...spec }] : []), ...keys];
  const rows = byLine(text).flatMap(([above, words]) => [
    `${yellow("~")} ${noteAt(id, file, line + above)}`,
    renderWords(words).replace(/^/gm, "    "),
  ]);
  return lines(
    (pairs.length > 0 || rows.length === 0) && `${yellow("~")} ${noteAt(id, file)}`,
    ...pairs.map(({ key, before, after }) => `    ${key}: ${red(value(before))} → ${green(value(after))}`),
    ...rows,
  );
}

function placementLine(sign: string, placement: CitedPlacement, note = placement.why): string {
  const { chunk_id, scope_id, evidence } = placement;
  const ends = evidence?.map(({ id, file, line }) => noteAt(id, file, line)) ?? [chunk_id, scope_id];
  return lines(`${sign} ${renderLink(placement, ends)}`, note && wrapped("    ", dim(note)));
}

export const placementLines = ({ added, removed, changed }: Changes<CitedPlacement>): string[] => [
  ...added.map((placement) => placementLine(green("+"), placement)),
  ...removed.map((placement) => placementLine(red("-"), placement, "")),
  ...changed.map(({ before, after }) =>
    placementLine(
      yellow("~"),
      after,
      `${after.why ?? ""} (was ${relation(before)}${before.why && before.why !== after.why ? `: ${before.why}` : ""})`,
    ),
  ),
];

const sectionOf = (id: string): string =>
  id.startsWith("patterns/") ? "Patterns" : id.startsWith("policies/") ? "Policies" : "Notes";

interface Told {
  notes: StateDiff["chunks"];
  links: StateDiff["placements"];
  conflicts: StateDiff["tensions"];
  "stale lines": Record<"marked" | "unmarked", CitedPlacement[]>;
}

/**
 * Tells each change once. A chunk's own memberships come and go with it, a conflict is no link as well, and the empty
 * chunk that marks a stale line is told as that line.
 */
function toTell({ chunks, placements, tensions }: StateDiff): Told {
  const whole = new Set([...chunks.added, ...chunks.removed].map(({ id }) => id));
  const ends = ({ chunk_id, scope_id }: CitedPlacement): string => `${chunk_id}\0${scope_id}`;
  const told = new Set([...tensions.opened, ...tensions.closed].map(ends));
  const isMark = ({ kind }: CitedPlacement): boolean => kind === DRIFT;
  const isNote = ({ body, placements: own }: Chunk): boolean => Boolean(body.text) || !own.some(isMark);
  const isLink = (placement: CitedPlacement): boolean =>
    !isMark(placement) &&
    !(placement.kind === "tension" && told.has(ends(placement))) &&
    !(placement.type === "instance" && whole.has(placement.chunk_id));
  const isConflict = (placement: CitedPlacement): boolean => !isMark(placement);
  const marksIn = (...lists: CitedPlacement[][]): CitedPlacement[] => [
    ...new Map(
      lists
        .flat()
        .filter(isMark)
        .map((mark) => [ends(mark), mark]),
    ).values(),
  ];
  return {
    notes: { ...chunks, added: chunks.added.filter(isNote), removed: chunks.removed.filter(isNote) },
    links: { ...placements, added: placements.added.filter(isLink), removed: placements.removed.filter(isLink) },
    conflicts: { opened: tensions.opened.filter(isConflict), closed: tensions.closed.filter(isConflict) },
    "stale lines": {
      marked: marksIn(placements.added, tensions.opened),
      unmarked: marksIn(placements.removed, tensions.closed),
    },
  };
}

export function renderDiff(diff: StateDiff): string {
  const told = toTell(diff);
  const { notes, links, conflicts, "stale lines": stale } = told;
  const named = (id: string): string => noteAt(id, diff.places[id]?.file);
  const chunkLine = (sign: string, chunk: Chunk): [string, string] => {
    const types = chunk.placements.filter(
      ({ type, scope_id }) => type === "instance" && !chunk.id.startsWith(`${scope_id}/`),
    );
    const extras = [
      ...types.map(({ scope_id }) => scope_id),
      ...(Object.keys(chunk.spec).length > 0 ? [`spec ${value(chunk.spec)}`] : []),
    ];
    return [
      chunk.id,
      `${sign} ${named(chunk.id)}  ${gist(chunk)}${extras.length > 0 ? dim(`  (${extras.join(", ")})`) : ""}`,
    ];
  };
  const entries: [string, string][] = [
    ...notes.added.map((chunk) => chunkLine(green("+"), chunk)),
    ...notes.removed.map((chunk) => chunkLine(red("-"), chunk)),
    ...notes.renamed.map(({ from, to }): [string, string] => [to, `${yellow(">")} ${named(from)} → ${named(to)}`]),
    ...notes.changed.map((change): [string, string] => [change.id, changeLines(change, diff)]),
  ];
  const ofSection = (name: string): [string, string[]] => [
    name,
    entries.flatMap(([id, line]) => (sectionOf(id) === name ? line : [])),
  ];
  const sections: [string, string[]][] = [
    ["Conflicts opened", conflicts.opened.map((each) => placementLine(green("+"), each))],
    ["Conflicts closed", conflicts.closed.map((each) => placementLine(red("-"), each))],
    ["Stale lines marked", stale.marked.map((each) => placementLine(green("+"), each))],
    ["Stale lines unmarked", stale.unmarked.map((each) => placementLine(red("-"), each))],
    ...["Policies", "Patterns", "Notes"].map(ofSection),
    ["Links", placementLines(links)],
    ["Moved", notes.moved.map(({ id, from, to }) => `${yellow(">")} ${named(id)}  ${dim(`${from} → ${to}`)}`)],
  ];
  return paragraphs(
    ...sections.map(([name, items]) => items.length > 0 && lines(bold(name), items.join("\n"))),
    renderCounts(told),
  );
}

const counts = (lists: object): Record<string, number> =>
  Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, list.length]));

export function statOf({ chunks, placements, tensions }: StateDiff): Record<string, Record<string, number>> {
  return { chunks: counts(chunks), placements: counts(placements), tensions: counts(tensions) };
}

export const renderStat = (diff: StateDiff): string => renderCounts(toTell(diff));

function renderCounts(told: Told): string {
  const parts = Object.entries(told).map(([name, lists]) => {
    const said = Object.entries(counts(lists)).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    return said.length > 0 && `${name}: ${said.join(", ")}`;
  });
  return lines(...parts) || "No difference.";
}
