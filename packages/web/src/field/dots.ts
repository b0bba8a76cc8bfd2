import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import { DRIFT, EXCERPT } from "@fieldwork/core";
import { useRef } from "preact/hooks";
import type { Dots } from "../graph/model.ts";
import { type Loaded, useLoaded } from "../hooks.ts";
import { read } from "../requests.ts";

interface Known {
  version?: string;
  dots: Dots;
  unreadable: string[];
}

/** The chunks of a state. After the first picture, only what has changed is fetched. */
export function useDots(choice: StateChoice): Loaded<Known> {
  const known = useRef<Known>({ dots: new Map(), unreadable: [] });
  const load = async (): Promise<Known> => {
    const old = known.current;
    const { version, whole, dots, removed, unreadable } = await read("picture", { ...choice, since: old.version });
    if (version === old.version) return old;
    const merged = new Map<string, ChunkNode>(whole ? [] : old.dots);
    for (const id of removed) merged.delete(id);
    for (const dot of dots) merged.set(dot.id, dot);
    known.current = { version, dots: merged, unreadable };
    return known.current;
  };
  return useLoaded(JSON.stringify(choice), load, choice.at ? [] : choice.run ? ["field", "live", "refs"] : ["field"]);
}

/** An excerpt or a drift marker is no note. What it carries is given to the note that it quotes. */
export function withoutStandIns(dots: Dots): Dots {
  const notes = new Map(dots);
  for (const { id, ties } of dots.values()) {
    const note = notes.get(ties.find(({ kind }) => kind === EXCERPT || kind === DRIFT)?.scope ?? "");
    if (!note) continue;
    const carried = ties.filter(({ kind, closed }) => kind === "tension" || (kind === DRIFT && !closed));
    notes.set(note.id, { ...note, ties: [...note.ties, ...carried] }).delete(id);
  }
  return notes;
}
