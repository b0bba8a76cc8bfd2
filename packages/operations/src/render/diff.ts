import { type Changes, type Chunk, oneLine, type Placement } from "@fieldwork/core";
import type { WordChange } from "@fieldwork/core/diff/words";
import type { StateDiff } from "@fieldwork/workspace/diff/diff";
import type { ChunkChange, FieldDiff } from "@fieldwork/workspace/diff/shape";
import { gist, relation } from "./chunks.ts";
import { bold, cyan, dim, green, lines, paragraphs, red, wrapped, yellow } from "./terminal.ts";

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

const value = (data: unknown): string => (data === undefined ? "(none)" : oneLine(JSON.stringify(data), 200));

function changeLines({ id, name, spec, keys, text }: ChunkChange): string {
  const pairs = [...(name ? [{ key: "name", ...name }] : []), ...(spec ? [{ key: "spec", ...spec }] : []), ...keys];
  return lines(
    `${yellow("~")} ${cyan(id)}`,
    pairs.map(({ key, before, after }) => `    ${key}: ${red(value(before))} → ${green(value(after))}`).join("\n"),
    text && wrapped("    ", renderWords(text)),
  );
}

function placementLine(sign: string, placement: Placement, note = placement.why): string {
  return lines(
    `${sign} ${placement.chunk_id} ${dim(`─${relation(placement)}→`)} ${placement.scope_id}`,
    note && wrapped("    ", dim(note)),
  );
}

export const placementLines = ({ added, removed, changed }: Changes<Placement>): string[] => [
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

/** One line or block for each change, by section. A chunk's own memberships come and go with it, and are not repeated. */
function diffSections(
  { chunks, placements }: FieldDiff,
  hidden: (placement: Placement) => boolean,
): [string, string[]][] {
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
      `${sign} ${cyan(chunk.id)}  ${gist(chunk)}${extras.length > 0 ? dim(`  (${extras.join(", ")})`) : ""}`,
    ];
  };
  const entries: [string, string][] = [
    ...chunks.added.map((chunk) => chunkLine(green("+"), chunk)),
    ...chunks.removed.map((chunk) => chunkLine(red("-"), chunk)),
    ...chunks.renamed.map(({ from, to }): [string, string] => [to, `${yellow(">")} ${from} → ${cyan(to)}`]),
    ...chunks.changed.map((change): [string, string] => [change.id, changeLines(change)]),
  ];
  const whole = new Set([...chunks.added, ...chunks.removed].map(({ id }) => id));
  const isShown = (placement: Placement): boolean =>
    !hidden(placement) && !(placement.type === "instance" && whole.has(placement.chunk_id));
  const [added, removed] = [placements.added.filter(isShown), placements.removed.filter(isShown)];
  const placed = placementLines({ ...placements, added, removed });
  const ofSection = (name: string): [string, string[]] => [
    name,
    entries.flatMap(([id, line]) => (sectionOf(id) === name ? line : [])),
  ];
  return [...["Policies", "Patterns", "Notes"].map(ofSection), ["Links", placed]];
}

export function renderDiff(diff: StateDiff): string {
  const { opened, closed } = diff.tensions;
  const told = new Set([...opened, ...closed].map(({ chunk_id, scope_id }) => `${chunk_id}\0${scope_id}`));
  const sections: [string, string[]][] = [
    ["Conflicts opened", opened.map((tension) => placementLine(green("+"), tension))],
    ["Conflicts closed", closed.map((tension) => placementLine(red("-"), tension))],
    ...diffSections(diff, ({ kind, chunk_id, scope_id }) => kind === "tension" && told.has(`${chunk_id}\0${scope_id}`)),
    ["Moved", diff.chunks.moved.map(({ id, from, to }) => `${yellow(">")} ${cyan(id)}  ${dim(`${from} → ${to}`)}`)],
  ];
  return paragraphs(
    ...sections.map(([name, items]) => items.length > 0 && lines(bold(name), items.join("\n"))),
    renderStat(diff),
  );
}

export function statOf({ chunks, placements, tensions }: StateDiff): Record<string, Record<string, number>> {
  const counts = (lists: object): Record<string, number> =>
    Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, list.length]));
  return { chunks: counts(chunks), placements: counts(placements), tensions: counts(tensions) };
}

const STAT_NAMES: Record<string, string> = { chunks: "notes", placements: "links", tensions: "conflicts" };

export function renderStat(diff: StateDiff): string {
  const parts = Object.entries(statOf(diff)).map(([name, counts]) => {
    const said = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    return said.length > 0 && `${STAT_NAMES[name]}: ${said.join(", ")}`;
  });
  return lines(...parts) || "No difference.";
}
