import type { ChunkNode, NodePlacement } from "@fieldwork/canvas/graph-nodes";
import { compareText, groupBy, lastSegment } from "@fieldwork/core";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type ChunkTypes, colourOf, type Dots } from "../graph/model.ts";
import { chunkLink } from "./links.ts";
import { relationOf } from "./relations.ts";

interface Neighbour {
  dot: ChunkNode;
  /** How the chosen note stands to it. A plain link needs no word. */
  relations: string[];
  isTense: boolean;
}

type Side = "in" | "out";

const SHOWN = 10;

/** The chunks that are placed on a note, and those that it is placed on. A tension has no direction, and counts as out. */
function neighboursOf(dots: Dots, note: ChunkNode): Record<Side, Neighbour[]> {
  const ends: { id: string; side: Side; tie: NodePlacement }[] = [
    ...note.ties.map((tie) => ({ id: tie.scope, side: "out" as const, tie })),
    ...[...dots.values()].flatMap(({ id, ties }) =>
      ties
        .filter(({ scope }) => scope === note.id)
        .map((tie) => ({ id, side: tie.kind === "tension" ? ("out" as const) : ("in" as const), tie })),
    ),
  ];
  const on = (side: Side): Neighbour[] =>
    [
      ...groupBy(
        ends.filter((end) => end.side === side && end.id !== note.id),
        ({ id }) => id,
      ),
    ]
      .flatMap(([id, own]) => {
        const dot = dots.get(id);
        const ties = own.map(({ tie }) => tie).filter(({ kind }) => kind !== "link");
        const relations = [...new Set(ties.map((tie) => relationOf(tie, side === "out")))];
        return dot ? { dot, relations, isTense: ties.some(({ kind }) => kind === "tension") } : [];
      })
      .sort((a, b) => Number(b.isTense) - Number(a.isTense) || compareText(a.dot.id, b.dot.id));
  return { in: on("in"), out: on("out") };
}

/** A note between what leads to it, above, and what it leads to, below. */
export function Neighbours({
  note,
  dots,
  chunkTypes,
}: {
  note: ChunkNode;
  dots: Dots;
  chunkTypes: ChunkTypes;
}): JSX.Element {
  const sides = useMemo(() => neighboursOf(dots, note), [dots, note]);
  return (
    <div class="stage neighbours">
      <Fan side="in" neighbours={sides.in} chunkTypes={chunkTypes} />
      <p class="hub" style={{ "--colour": colourOf(chunkTypes, note.id) }}>
        {note.title}
      </p>
      <Fan side="out" neighbours={sides.out} chunkTypes={chunkTypes} />
    </div>
  );
}

function Fan({
  side,
  neighbours,
  chunkTypes,
}: {
  side: Side;
  neighbours: Neighbour[];
  chunkTypes: ChunkTypes;
}): JSX.Element {
  const [limit, setLimit] = useState(SHOWN);
  const shown = neighbours.slice(0, limit);
  const rows = Math.ceil(shown.length / 2);
  const name = side === "in" ? "Leads here" : "Leads on to";
  // In the gap between the two columns, whose box is 2 wide and has a unit for each row.
  const lineTo = (at: number): string => {
    const [x, y] = [2 * (at % 2), Math.floor(at / 2) + 0.5];
    return side === "in" ? `M${x} ${y}Q1 ${y} 1 ${y + 0.5}V${rows}` : `M${x} ${y}Q1 ${y} 1 ${y - 0.5}V0`;
  };
  return (
    <nav class={`fan ${side}`} aria-label={name}>
      <h2>
        {name} <small>{neighbours.length > 0 ? neighbours.length.toLocaleString("en") : "nothing"}</small>
        {neighbours.length > limit && (
          <button type="button" class="small" onClick={() => setLimit(limit + 10 * SHOWN)}>
            Show more
          </button>
        )}
      </h2>
      {rows > 0 && (
        <div>
          <svg viewBox={`0 0 2 ${rows}`} preserveAspectRatio="none" aria-hidden="true">
            {shown
              .map(({ dot, isTense }, at) => <path key={dot.id} class={isTense ? "tension" : ""} d={lineTo(at)} />)
              .reverse()}
          </svg>
          {shown.map(({ dot: { id, title, home, proposed }, relations, isTense }) => (
            <a key={id} class={isTense ? "tense" : ""} href={chunkLink(id)} title={`${title}\n${id}`}>
              <strong>{title}</strong>
              <small>
                <i class={proposed ? "dot hollow" : "dot"} style={{ color: colourOf(chunkTypes, id) }} />
                <span>{relations.join(", ") || lastSegment(home ?? "")}</span>
              </small>
            </a>
          ))}
        </div>
      )}
    </nav>
  );
}
