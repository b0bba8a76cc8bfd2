// An invocable that times the protocol from the caller's side, and writes its figures to the file in its arguments.
import { writeFileSync } from "node:fs";
import { type Client, invocable } from "@fieldwork/client";
import { GROUPS, words } from "./corpus.ts";
import { median, time } from "./timing.ts";

export interface ProtocolFigures {
  intersectionMs: number;
  searchMs: number;
  writesPerSecond: number;
  overlappedPerSecond: number;
}

const QUERIES = 300;
const OVERLAP = 16;
const [job, size, count, output = ""] = process.argv.slice(2);

function write(client: Client, n: number): Promise<unknown> {
  const scopes = ["notes", `groups/area${n % GROUPS}`, `groups/kind${Math.floor(n / GROUPS) % GROUPS}`];
  const placements = scopes.map((scope_id) => ({ scope_id, type: "instance" as const }));
  return client.apply({ chunks: [{ name: `${client.dispatchId}-${n}`, body: { text: words(1e6 + n) }, placements }] });
}

async function measure(client: Client): Promise<ProtocolFigures> {
  const expectHits = (found: number): void => {
    if (found !== Number(size) / 100) throw new Error(`A query found ${found} chunks.`);
  };
  const intersectionMs = await median(QUERIES, async (n) => {
    const scopes = [`groups/area${n % GROUPS}`, `groups/kind${Math.floor(n / GROUPS) % GROUPS}`];
    expectHits((await client.scope(scopes)).chunks.items.length);
  });
  const searchMs = await median(QUERIES, async (n) =>
    expectHits((await client.search(`marker${n % 100}`, 1000)).length),
  );
  let written = 0;
  const rate = async (lanes: number): Promise<number> => {
    const goal = written + Number(count);
    const lane = async (): Promise<void> => {
      while (written < goal) await write(client, written++);
    };
    return (1000 * Number(count)) / (await time(() => Promise.all(Array.from({ length: lanes }, lane))));
  };
  return { intersectionMs, searchMs, writesPerSecond: await rate(1), overlappedPerSecond: await rate(OVERLAP) };
}

await invocable(async (client) => {
  if (job === "measure") writeFileSync(output, JSON.stringify(await measure(client)));
  else if (job === "crowd") for (let n = 0; n < Number(count); n++) await write(client, n);
  else {
    for (let n = 0; n < Number(count); n++) {
      const placement = { scope_id: `notes/n${n + 500}`, type: "relates" as const, kind: "binding", why: words(n) };
      await (n % 2 ? write(client, n) : client.apply({ chunks: [{ id: `notes/n${n}`, placements: [placement] }] }));
    }
  }
});
