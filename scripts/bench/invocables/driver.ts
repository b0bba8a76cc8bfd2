// An invocable that times one job from the caller's side. Arguments: job, size, layout, count, file for the figures.
import { writeFileSync } from "node:fs";
import { type Chunk, type Client, type DeclaredChunk, invocable } from "@fieldwork/client";
import { agree, idsOf } from "../agreement.ts";
import { Corpus, HITS, LAYOUTS, scopesOf } from "../corpus/notes.ts";
import { below, seeded, sentence } from "../corpus/prose.ts";
import { ROW } from "../rows.ts";
import { median, middle, time } from "../timing.ts";

const OVERLAP = 16;
const REPEATS = 3;
const [job = "", size, layout, operations, output = ""] = process.argv.slice(2);
const corpus = new Corpus(Number(size), LAYOUTS.find((each) => each === layout) ?? "flat");
const count = Number(operations);

type Timed = Record<string, number>;

function newNote(client: Client, n: number): DeclaredChunk {
  const note = corpus.note(corpus.size + n);
  const placements = ["notes", ...scopesOf(note)].map((scope_id) => ({ scope_id, type: "instance" as const }));
  return { name: `${client.dispatchId}-${n}`, body: { text: note.text }, placements };
}

/** Each dispatch binds other pairs, since a finding that was made or rejected before is not written. */
function bindings(client: Client): DeclaredChunk[] {
  const random = seeded(Number.parseInt(client.dispatchId.slice(9, 15), 36));
  const start = below(random, corpus.size);
  return Array.from({ length: count }, (_, n) => {
    const [from, to] = [start + n, start + n + 1 + below(random, corpus.size / 2)].map((at) =>
      corpus.idOf(at % corpus.size),
    );
    return { id: from, placements: [{ scope_id: to ?? "", type: "relates", kind: "binding", why: sentence(random) }] };
  });
}

/** The first pass meets each note for the first time. The later ones may find it in a cache. */
async function passes<Query extends { expected: string[] }>(
  queryAt: (round: number) => Query,
  ask: (query: Query) => Promise<Chunk[]>,
): Promise<[first: number, again: number]> {
  const queries = Array.from({ length: Math.min(count, corpus.queries) }, (_, round) => queryAt(round));
  const times: number[] = [];
  for (const query of Array.from({ length: 1 + REPEATS }, () => queries).flat()) {
    const start = performance.now();
    const chunks = await ask(query);
    times.push(performance.now() - start);
    agree(`The protocol's ${job}`, idsOf(chunks), query.expected);
    if (!chunks.every(({ body }) => body.text?.includes("Filed under")))
      throw new Error("A note came without its text.");
  }
  return [middle(times.slice(0, queries.length)), middle(times.slice(queries.length))];
}

/** Writes a second, each its own commit, with that many requests under way. */
async function rate(client: Client, chunks: readonly DeclaredChunk[], lanes = 1): Promise<number> {
  const waiting = chunks.values();
  const lane = async (): Promise<void> => {
    for (const chunk of waiting) await client.apply({ chunks: [chunk] });
  };
  return (1000 * chunks.length) / (await time(() => Promise.all(Array.from({ length: lanes }, lane))));
}

const notes = (client: Client, from = 0): DeclaredChunk[] =>
  Array.from({ length: count }, (_, n) => newNote(client, from + n));

const JOBS: Record<string, (client: Client) => Promise<Timed | undefined>> = {
  async intersection(client) {
    const [first, again] = await passes(
      (round) => corpus.intersection(round),
      async (query) => (await client.scope(scopesOf(query))).chunks.items,
    );
    return { [ROW.intersection]: first, [ROW.intersectionAgain]: again };
  },
  async search(client) {
    const [first, again] = await passes(
      (round) => corpus.search(round),
      ({ word }) => client.search(word, HITS),
    );
    const common = await median(5, (round) =>
      client.search(["team", "service", "data", "change", "user"][round] ?? "", HITS),
    );
    return { [ROW.search]: first, [ROW.searchAgain]: again, "Search for a common word, best 100": common };
  },
  write: async (client) => ({
    [ROW.writes]: await rate(client, notes(client)),
    [ROW.overlapped]: await rate(client, notes(client, count), OVERLAP),
  }),
  async others(client) {
    const texts = Array.from({ length: count }, (_, n) => `${corpus.note(n).text}\n\nOne more line.`);
    const placements = bindings(client);
    return {
      [ROW.show]: await median(count, (n) => client.scope([corpus.idOf(n)], { limit: 0 })),
      "A page of 100 from the whole field": await median(5, (n) =>
        client.scope(["notes"], { deep: true, limit: HITS, offset: n * HITS }),
      ),
      "A placement": await median(count, (n) => client.apply({ chunks: placements.slice(n, n + 1) })),
      "An edit of a person's note": await median(count, (n) =>
        client.apply({ chunks: [{ id: corpus.idOf(n), body: { text: texts[n] } }] }),
      ),
      "`dispatch` and `await` of an empty child": await median(5, async () =>
        client.await([await client.dispatch("idle")]),
      ),
    };
  },
  add: async (client) => void (await rate(client, notes(client))),
  bind: async (client) => void (await rate(client, bindings(client))),
  propose: async (client) => void (await rate(client, [...notes(client), ...bindings(client)])),
  idle: async () => undefined,
};

await invocable(async (client) => {
  const timed = await JOBS[job]?.(client);
  if (timed) writeFileSync(output, JSON.stringify(timed));
});
