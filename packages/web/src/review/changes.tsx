import type { Chunk, Placement } from "@fieldwork/core";
import type { ChunkChange, FieldDiff } from "@fieldwork/workspace/diff/shape";
import type { JSX } from "preact";

const shown = (value: unknown): string => (value === undefined ? "nothing" : JSON.stringify(value));

function ChunkLine({ chunk: { id, spec, body } }: { chunk: Chunk }): JSX.Element {
  const { text, ...keys } = body;
  const data = { ...keys, ...(Object.keys(spec).length > 0 && { spec }) };
  return (
    <>
      <code>{id}</code>
      {text && <p class="text">{text}</p>}
      {Object.keys(data).length > 0 && <p class="faint">{shown(data)}</p>}
    </>
  );
}

function PlacementLine({ placement }: { placement: Placement }): JSX.Element {
  const { chunk_id, scope_id, kind, type, why } = placement;
  return (
    <>
      <span class="kind">{kind ?? type}</span> <code>{chunk_id}</code> on <code>{scope_id}</code>
      {why && <p>{why}</p>}
    </>
  );
}

function EditLine({ change: { id, name, spec, keys, text } }: { change: ChunkChange }): JSX.Element {
  const values = [...keys, ...(name ? [{ key: "name", ...name }] : []), ...(spec ? [{ key: "spec", ...spec }] : [])];
  return (
    <>
      <code>{id}</code>
      {values.map(({ key, before, after }) => (
        <p key={key}>
          {key}: <del>{shown(before)}</del> <ins>{shown(after)}</ins>
        </p>
      ))}
      {text && (
        <p class="text">
          {text.map(({ op, text: words }, at) =>
            op === "add" ? <ins key={at}>{words}</ins> : op === "remove" ? <del key={at}>{words}</del> : words,
          )}
        </p>
      )}
    </>
  );
}

export type ChangeRow = [verb: "added" | "removed" | "changed" | "moved", content: JSX.Element];

/** Everything in a difference, a row each. */
export function rowsOf({ chunks, placements }: FieldDiff): ChangeRow[] {
  const ofChunk =
    (verb: ChangeRow[0]) =>
    (chunk: Chunk): ChangeRow => [verb, <ChunkLine chunk={chunk} />];
  const ofPlacement =
    (verb: ChangeRow[0]) =>
    (placement: Placement): ChangeRow => [verb, <PlacementLine placement={placement} />];
  return [
    ...chunks.added.map(ofChunk("added")),
    ...chunks.removed.map(ofChunk("removed")),
    ...chunks.changed.map((change): ChangeRow => ["changed", <EditLine change={change} />]),
    ...chunks.renamed.map(movedRow),
    ...placements.added.map(ofPlacement("added")),
    ...placements.removed.map(ofPlacement("removed")),
    ...placements.changed.map(({ after }) => ofPlacement("changed")(after)),
  ];
}

export const movedRow = ({ from, to }: { from: string; to: string }): ChangeRow => [
  "moved",
  <>
    <code>{from}</code> to <code>{to}</code>
  </>,
];

export function ChangeList({ rows, isBare }: { rows: ChangeRow[]; isBare?: boolean }): JSX.Element {
  return (
    <ul class="changes">
      {rows.map(([verb, content], at) => (
        <li key={at}>
          {!isBare && <span class={`verb ${verb}`}>{verb}</span>}
          <div>{content}</div>
        </li>
      ))}
    </ul>
  );
}
