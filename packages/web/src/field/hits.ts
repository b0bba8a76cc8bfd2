import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import type { Narrowed } from "@fieldwork/canvas/reading";

export interface Hits {
  notes: ChunkNode[];
  /** The search stopped at its limit, so more notes may match. */
  isPartial: boolean;
  /** The server has not yet answered for these words. */
  isPending: boolean;
}

/**
 * What a search finds among `notes`. The index knows whole words, so titles and ids also match on the part of one that
 * has been typed so far. A match in the title comes first, and one in the id alone comes last.
 */
export function hitsAmong(notes: ChunkNode[], text: string, found: Narrowed | undefined, isPending: boolean): Hits {
  const sought = text.trim().toLowerCase();
  const ranks = new Map(found?.hits.map((id, rank) => [id, rank]));
  const matches = notes.flatMap((note) => {
    const [isTitled, rank] = [note.title.toLowerCase().includes(sought), ranks.get(note.id)];
    const isHit = isTitled || rank !== undefined || note.id.toLowerCase().includes(sought);
    return isHit ? { note, isTitled, rank: rank ?? ranks.size } : [];
  });
  matches.sort((a, b) => Number(b.isTitled) - Number(a.isTitled) || a.rank - b.rank);
  return { notes: matches.map(({ note }) => note), isPartial: found?.more === true, isPending };
}
