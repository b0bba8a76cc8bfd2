import {
  ARCHETYPE,
  type Chunk,
  DIMENSION,
  lastSegment,
  type Placement,
  parentOf,
  plural,
  ROLE,
  THINKING_FIELD,
  WHOLE,
} from "@fieldwork/core";
import type { Description } from "./description.ts";

/** What one write does, without the links in its texts. */
export interface WriteEffects {
  born: Chunk[];
  removed: Chunk[];
  made: Placement[];
  unmade: Placement[];
}

/**
 * Each of these knows one shape of write, and describes a write only if that is all it does. So nothing can hide
 * behind a short description: any other write is shown as a change, in full.
 */
type Shape = (write: WriteEffects) => Description | undefined;

const CLAIMS_SHOWN = 2;

const isOn =
  (scope: string) =>
  (placement: Placement): boolean =>
    placement.type === "instance" && placement.scope_id === scope;
export const isPlain = ({ spec, body }: Chunk, ...keys: string[]): boolean =>
  Object.keys(spec).length === 0 && Object.keys(body).every((key) => keys.includes(key));
const addsOnly = ({ born, removed, unmade }: WriteEffects, chunks: number): boolean =>
  born.length === chunks && removed.length + unmade.length === 0;

/** A whole or a type is born with its members, or gains one. */
const grouping =
  (type: string, tie: string, kind: "whole" | "type"): Shape =>
  (write) => {
    const { made } = write;
    const [chunk] = write.born;
    const members = made.filter((placement) => placement.kind === tie);
    const [first] = members;
    if (first && addsOnly(write, 0) && made.length === 1) {
      const verb = first.type === "instance" ? `Place ${first.chunk_id} in` : `Relate ${first.chunk_id} to`;
      return {
        kind,
        summary: `${verb} ${first.scope_id}`,
        placement: first,
        ends: first.type === "instance" ? [{ id: first.chunk_id }, { id: first.scope_id, file: undefined }] : undefined,
      };
    }
    const placement = made.find(isOn(type));
    const own = made.filter(({ chunk_id, type }) => chunk_id === chunk?.id && type === "instance");
    if (!chunk || !placement || !addsOnly(write, 1) || !isPlain(chunk, "title", "text")) return undefined;
    if (own.length !== 2 || own.length + members.length !== made.length || !members.every(isOn(chunk.id)))
      return undefined;
    return {
      kind,
      summary: `Make the ${kind} ${chunk.id} of ${plural(members.length, "member")}`,
      placement,
      ends: [
        { id: chunk.id, file: undefined, as: kind, quote: chunk.body.text },
        ...members.map(({ chunk_id: id }) => ({ id })),
      ],
    };
  };

const layer: Shape = ({ born, removed, made, unmade }) => {
  const [first] = [...made, ...unmade];
  const isOwn = ({ chunk_id, kind }: Placement): boolean =>
    chunk_id === first?.chunk_id && (kind === "layer" || kind === "meets");
  if (!first || born.length + removed.length > 0 || ![...made, ...unmade].every(isOwn)) return undefined;
  const names = (placements: Placement[], kind: string): string =>
    placements
      .flatMap((each) => (each.kind === kind ? (kind === "layer" ? lastSegment(each.scope_id) : each.scope_id) : []))
      .join(", ")
      .replace(/, (?=[^,]*$)/, " and ");
  const clauses = [
    ["is on", names(made, "layer")],
    ["meets", names(made, "meets")],
    ["is no longer on", names(unmade, "layer")],
    ["no longer meets", names(unmade, "meets")],
  ].flatMap(([verb, objects]) => (objects ? `${verb} ${objects}` : []));
  const claims = new Set(made.flatMap(({ kind, quotes = [] }) => (kind === "layer" ? quotes : []))).size;
  const why = `${first.chunk_id}${claims > 0 ? `, with ${plural(claims, "claim")},` : ""} ${clauses.join("; it ")}.`;
  const meetings = made.filter(({ kind }) => kind === "meets");
  const meets = (quote: string): number => Number(meetings.some(({ quotes }) => quotes?.[0] === quote));
  const ends = [
    ...made
      .filter(({ kind }) => kind === "layer")
      .flatMap(({ chunk_id: id, scope_id, quotes = [] }) =>
        quotes
          .toSorted((a, b) => meets(b) - meets(a))
          .slice(0, CLAIMS_SHOWN)
          .map((quote) => ({ id, quote, as: lastSegment(scope_id) })),
      ),
    ...meetings.map(({ scope_id: id, quotes }) => ({ id, quote: quotes?.[1], as: "meets" })),
  ];
  const summary = `Place ${first.chunk_id} ${names(made, "layer") ? `on ${names(made, "layer")}` : "among the layers"}`;
  return { kind: "layer", summary, placement: { ...first, why, score: undefined }, ends };
};

const thought: Shape = (write) => {
  const { made } = write;
  const [chunk] = write.born;
  const placement = made.find(({ kind, type }) => kind === "thought" && type === "instance");
  const [type, ...more] = made.filter((each) => each.type === "instance" && each !== placement);
  if (!chunk || !placement || !type || more.length > 0 || !addsOnly(write, 1)) return undefined;
  const isOwn = ({ chunk_id, type, kind }: Placement): boolean =>
    chunk_id === chunk.id && (type === "instance" || kind === "follows");
  if (!made.every(isOwn) || !isPlain(chunk, "text", "model", "author")) return undefined;
  const said = `${lastSegment(type.scope_id)}: ${chunk.body.text ?? ""}`;
  // A review numbers its findings, which are not the positions by which thoughts cite each other.
  const why = placement.seq === undefined ? said : `Thought ${placement.seq}, ${said}`;
  return { kind: "thought", summary: `Think ${said}`, placement: { ...placement, why }, ends: [] };
};

/** The question that opens a thinking field, with the folder for it if that is new. */
const topic: Shape = (write) => {
  const placement = write.made.find(isOn(THINKING_FIELD));
  const chunk = write.born.find(({ id }) => id === placement?.chunk_id);
  const isHome = (other: Chunk): boolean =>
    other === chunk || (other.id === "thinking" && other.body.text === "# Thinking");
  if (!placement || !chunk || !addsOnly(write, write.born.length) || write.made.length !== 2) return undefined;
  if (
    !write.born.every((each) => isHome(each) && isPlain(each, "text")) ||
    write.made.some(({ chunk_id }) => chunk_id !== chunk.id)
  )
    return undefined;
  const question = chunk.body.text ?? "";
  return {
    kind: "topic",
    summary: `Ask: ${question}`,
    placement: { ...placement, why: question },
    ends: [{ id: chunk.id, file: undefined }],
  };
};

const parts: Shape = ({ born, removed, made, unmade }) => {
  const [first] = made;
  const isPart = (placement: Placement): boolean => placement.kind === "part" && isOn(first?.scope_id ?? "")(placement);
  const areParts = (chunks: Chunk[], placements: Placement[]): boolean =>
    placements.length === chunks.length &&
    chunks.every(({ id }) => placements.some((each) => each.chunk_id === id && isPart(each)));
  if (!first || !areParts(born, made) || !areParts(removed, unmade) || !born.every((chunk) => isPlain(chunk, "text")))
    return undefined;
  const texts = new Map(born.map(({ id, body }) => [id, body.text ?? ""]));
  const text = made
    .toSorted((a, b) => (a.seq ?? 0) - (b.seq ?? 0))
    .map(({ chunk_id }) => texts.get(chunk_id))
    .join("");
  const summary = `Break ${first.scope_id} into ${plural(born.length, "part")}`;
  const why = `${summary}${removed.length > 0 ? `, in place of ${removed.length} older ones` : ""}. Joined, they are its text, which stays as it is.`;
  return {
    kind: "break",
    summary,
    placement: { ...first, why },
    ends: [{ id: first.scope_id }],
    copies: { id: first.scope_id, text },
  };
};

const archetype: Shape = (write) => {
  const { made } = write;
  const [chunk] = write.born;
  const placement = made.find(isOn(ARCHETYPE));
  if (!chunk || !placement || !addsOnly(write, 1) || !isPlain(chunk, "text", "enacts", "evidence")) return undefined;
  const types = made.filter(({ kind }) => kind === "enacts");
  if (made.length !== types.length + 2 || made.some(({ chunk_id }) => chunk_id !== chunk.id)) return undefined;
  const why =
    `${placement.why ?? ""} Once accepted: fieldwork run ${lastSegment(chunk.id)} --field ${parentOf(chunk.id)}`.trim();
  const ends = [
    { id: chunk.id, as: "does", quote: chunk.body.text },
    { id: chunk.id, as: "data", quote: JSON.stringify(chunk.body.enacts) },
  ];
  return { kind: "archetype", summary: `Propose the archetype ${chunk.id}`, placement: { ...placement, why }, ends };
};

/** A tension that takes three passages to see. */
const threeWayTension: Shape = (write) => {
  const [placement, angle] = ["tension", "angle"].map((wanted) =>
    write.made.find(({ kind, type }) => kind === wanted && type === "relates"),
  );
  if (!placement || !angle || write.made.length !== 2 || !addsOnly(write, 0)) return undefined;
  const { chunk_id: a, scope_id: b, quotes = [] } = placement;
  const ends = [
    { id: a, quote: quotes[0] },
    { id: b, quote: quotes[1] },
    { id: angle.chunk_id, quote: angle.quotes?.[0] },
  ];
  return {
    kind: "tension",
    summary: `Mark a conflict between ${a} and ${b}, seen with ${angle.chunk_id}`,
    placement,
    ends,
  };
};

const dimension: Shape = (write) => {
  const { made } = write;
  const [chunk] = write.born;
  const placement = made.find(isOn(DIMENSION));
  if (!chunk || !placement || !addsOnly(write, 1) || !isPlain(chunk, "title") || made.length !== 2) return undefined;
  if (made.some(({ chunk_id }) => chunk_id !== chunk.id)) return undefined;
  const summary = `Add the dimension ${chunk.id}`;
  return {
    kind: "layer",
    summary,
    placement: { ...placement, why: `${summary}. ${placement.why ?? ""}`.trim() },
    ends: [],
  };
};

const SHAPES = [
  threeWayTension,
  layer,
  thought,
  grouping(WHOLE, "member", "whole"),
  grouping(ROLE, "role", "type"),
  parts,
  archetype,
  dimension,
  topic,
];

export function describeShape(write: WriteEffects): Description | undefined {
  for (const shape of SHAPES) {
    const description = shape(write);
    if (description) return description;
  }
  return undefined;
}
