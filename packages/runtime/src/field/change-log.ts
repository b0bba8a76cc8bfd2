import { type Access, type Field, itemsOf, type Transition } from "@fieldwork/core";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";

interface Item {
  /** The dispatch that wrote; undefined for the person and the engine. */
  by: string | undefined;
  commit: GraphCommit;
  /** Each chunk concerned, with the scopes that it lay in before. */
  chunks: Map<string, ReadonlySet<string>>;
}

export interface Changed {
  changed: string[];
  removed: string[];
}

/** The chunks that a transition writes, places, or relates something to. Gaining a member is no change of a scope. */
export function subjectsOf({ difference: { chunks, placements } }: Transition): string[] {
  const ends = itemsOf(placements).flatMap(({ type, chunk_id, scope_id }) =>
    type === "instance" ? chunk_id : [chunk_id, scope_id],
  );
  return [...new Set([...itemsOf(chunks).map(({ id }) => id), ...ends])];
}

/** What has been written in a run, in order, so that a dispatch can ask what it has missed. */
export class ChangeLog {
  readonly #items: Item[] = [];

  get length(): number {
    return this.#items.length;
  }

  get latest(): GraphCommit | undefined {
    return this.#items.at(-1)?.commit;
  }

  add(by: string | undefined, commit: GraphCommit, transition: Transition): void {
    const { before } = transition;
    this.#items.push({
      by,
      commit,
      chunks: new Map(subjectsOf(transition).map((id) => [id, before.file(id) ? before.lineage(id) : new Set()])),
    });
  }

  /**
   * The changes from `position` on that the reader may see, by the writes that pass the filter. A chunk that became
   * unreadable counts as removed.
   */
  since(
    position: number,
    isNews: (by: string | undefined, commit: GraphCommit) => boolean,
    field: Field,
    access: Access,
    scopes: readonly string[] | undefined,
  ): Changed {
    const [changed, removed] = [new Set<string>(), new Set<string>()];
    const isWanted = (reached: ReadonlySet<string>): boolean => scopes?.some((scope) => reached.has(scope)) ?? true;
    const isRelated = (id: string): boolean =>
      isWanted(new Set(field.placementsOf(id).map(({ scope_id }) => scope_id)));
    for (const { by, commit, chunks } of this.#items.slice(position)) {
      if (!isNews(by, commit)) continue;
      for (const [id, before] of chunks) {
        if (field.isWhole(id) && access.canRead(id) && (isWanted(field.lineage(id)) || isRelated(id))) changed.add(id);
        else if (access.reads(before) && isWanted(before)) removed.add(id);
      }
    }
    return { changed: [...changed], removed: [...removed] };
  }
}
