import { type Chunk, type Client, FieldworkError } from "@fieldwork/client";
import { type Excerpt, excerptsOf, notesWithWords } from "./excerpts.ts";

/** What one request shows of the field. */
export interface Context {
  shown: Excerpt[];
  /** Notes that the model is told of by id alone. */
  others: Chunk[];
}

const MOST = { listed: 100, notes: 30, passageChars: 20_000, wholeChars: 40_000 };

/** The notes that the model asked to `read`, and then the passages that bear most on the queries. */
export async function contextFor(
  client: Client,
  field: string,
  queries: readonly string[],
  read: readonly string[],
): Promise<Context> {
  const [found, listed, ...named] = await Promise.all([
    notesWithWords(client, queries),
    client.scope([field], { deep: true, limit: MOST.listed }).then(({ chunks }) => chunks.items),
    ...read.map((id) => chunksNamed(client, id)),
  ]);
  const notes = [...new Map([...found, ...listed].map((chunk) => [chunk.id, chunk])).values()].filter(
    ({ id, body }) => body.text && !/^(?:core|patterns)\//.test(id),
  );
  const asked = excerptsOf(named.flat(), queries, MOST.wholeChars);
  const isAmong = (excerpts: Excerpt[], { id }: Chunk): boolean => excerpts.some(({ chunk }) => chunk.id === id);
  const rest = notes.filter((note) => !isAmong(asked, note));
  const room = asked.length > 0 ? MOST.passageChars / 2 : MOST.passageChars;
  const shown = [...asked, ...excerptsOf(rest, queries, room).slice(0, MOST.notes)];
  return { shown, others: notes.filter((note) => !isAmong(shown, note)).slice(0, MOST.listed) };
}

/** Nothing for an id that the model made up, or that it may not read. */
async function chunksNamed(client: Client, id: string): Promise<Chunk[]> {
  try {
    return (await client.scope([id], { limit: 0 })).scope;
  } catch (error) {
    if (error instanceof FieldworkError && error.code !== "INTERNAL") return [];
    throw error;
  }
}
