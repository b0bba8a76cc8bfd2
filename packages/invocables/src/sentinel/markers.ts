import type { DeclaredChunk, Placement } from "@fieldwork/client";
import { type PairFinding, pairPlacement } from "../field/findings.ts";
import type { Reading } from "../field/reading.ts";
import { EXCERPT, pairKey } from "../notes/note.ts";
import { proposeAbout } from "../questioner/homes.ts";

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

/** The same for one tension, whichever way round it is placed. */
const nameOf = ([a, b]: string[], [x = "", y = ""]: string[]): string =>
  pairKey(`${a}\n${squeezed(x)}`, `${b}\n${squeezed(y)}`);

function stands({ chunk_id, quotes = [] }: Placement, { a, b }: PairFinding): boolean {
  return (chunk_id === a.id ? [a, b] : [b, a]).every(({ text }, at) => {
    const quote = quotes[at] ?? "";
    return text.includes(quote) || squeezed(text).includes(squeezed(quote));
  });
}

/** A pair of notes can hold only one marker, and a note none with itself. Further markers start from a copy of the first passage. */
function excerptChunk(tension: PairFinding): DeclaredChunk {
  const { a, b, quotes } = tension;
  return {
    key: `${EXCERPT}\n${nameOf([a.id, b.id], quotes)}`,
    body: { text: quotes[0] },
    placements: [
      { scope_id: a.id, type: "relates", kind: EXCERPT },
      ...(pairPlacement("tension", tension).placements ?? []),
    ],
  };
}

/** Leaves alone a marker whose quotes still stand. One that an edit has closed is replaced. */
export async function mark(reading: Reading, tensions: PairFinding[]): Promise<void> {
  const sources = new Map(reading.placed(EXCERPT).map(({ chunk_id, scope_id }) => [chunk_id, scope_id]));
  const placed = reading.placed("tension");
  const markers = new Map(placed.map((marker) => [pairKey(marker.chunk_id, marker.scope_id), marker]));
  const marked = new Set(
    placed.map(({ chunk_id, scope_id, quotes = [] }) => nameOf([sources.get(chunk_id) ?? chunk_id, scope_id], quotes)),
  );
  const filled = new Set<string>();
  for (const tension of tensions) {
    const { a, b, quotes } = tension;
    if (marked.has(nameOf([a.id, b.id], quotes))) continue;
    const pair = pairKey(a.id, b.id);
    const marker = markers.get(pair);
    if (a !== b && !filled.has(pair) && !(marker && stands(marker, tension))) {
      if (await reading.propose(pairPlacement("tension", tension))) filled.add(pair);
    } else {
      // As a member of its note, an excerpt goes when the note does.
      await proposeAbout(reading, a.id, excerptChunk(tension), [a.id, reading.field]);
    }
  }
}
