import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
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
