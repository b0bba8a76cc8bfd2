import type { Chunk, Client } from "@fieldwork/client";
import { head, termOf } from "@fieldwork/text";

/** A note as a model is shown it. Only one that it has seen `whole` may be rewritten. */
export interface ShownNote {
  chunk: Chunk;
  text: string;
  whole: boolean;
}

const MOST = { words: 24, hits: 12, notes: 16, noteChars: 8000, chars: 40_000 };

/** The notes that bear most on some texts, as far as a prompt has room. What room is left goes to others of the field. */
export async function notesFor(client: Client, field: string, texts: readonly string[]): Promise<ShownNote[]> {
  const all = texts.flatMap((text) => text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}.-]{1,30}/gu) ?? []);
  const words = [...new Set(all)].filter(termOf).slice(0, MOST.words);
  // A search needs every word to match, so each word is searched alone. Rare words get more votes.
  const [rest, ...lists] = await Promise.all([
    client.scope([field], { deep: true, limit: MOST.notes }).then(({ chunks }) => chunks.items),
    ...words.map((word) => client.search(word, MOST.hits)),
  ]);
  const votes = new Map<string, { chunk: Chunk; weight: number }>(
    rest.map((chunk) => [chunk.id, { chunk, weight: 0 }]),
  );
  for (const list of lists)
    for (const [rank, chunk] of list.entries())
      votes.set(chunk.id, { chunk, weight: (votes.get(chunk.id)?.weight ?? 0) + 1 / (rank + list.length) });
  const notes = [...votes.values()]
    .filter(({ chunk: { id, body } }) => body.text && !/^(?:core|patterns)\//.test(id))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST.notes);
  let room = MOST.chars;
  return notes.flatMap(({ chunk }) => {
    const text = head(chunk.body.text ?? "", Math.min(MOST.noteChars, room));
    room = Math.max(room - text.length, 0);
    return text === "" ? [] : { chunk, text, whole: text === chunk.body.text };
  });
}
