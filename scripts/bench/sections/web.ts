import * as z from "zod";
import { agree } from "../agreement.ts";
import { scopesOf } from "../corpus/notes.ts";
import { defineJobs, runIn, runOf } from "../invocables.ts";
import { launch, peakMegabytes } from "../launch.ts";
import { sample, type Timed } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { whileRunning } from "../serve.ts";

export const address = z.object({ url: z.string(), token: z.string() });
const narrowed = z.object({ members: z.array(z.string()).default([]), hits: z.array(z.string()) });

/** The requests that the canvas makes of its server. */
export const web: Section = async (bench) => {
  const { root, corpus, report } = bench;
  await defineJobs(bench, { propose: 50 });
  const run = runIn((await launch(root, runOf("propose"))).stdout).id;
  const started = performance.now();
  await whileRunning(root, ["ui", "--port", "0"], async ({ pid, next }) => {
    const { url, token } = address.parse(await next());
    report("`ui`, until it prints its address", performance.now() - started, "ms");
    const get = async (name: string, ...query: [string, string][]): Promise<Timed & { text: string }> => {
      const start = performance.now();
      const headers = { Authorization: `Bearer ${token}` };
      const response = await fetch(new URL(`/api/${name}?${new URLSearchParams(query)}`, url), { headers });
      const text = await response.text();
      if (!response.ok) throw new Error(`${name} failed: ${text}`);
      return { ms: performance.now() - start, text };
    };
    const picture = await get("picture");
    report(ROW.picture, picture.ms, "ms");
    report("The size of that data", Buffer.byteLength(picture.text) / 1e6, "MB");
    await sample(bench, ROW.intersection, async (round) => {
      const query = corpus.intersection(round);
      const done = await get("narrow", ...scopesOf(query).map((scope): [string, string] => ["scopes", scope]));
      agree("The canvas", narrowed.parse(JSON.parse(done.text)).members, query.expected);
      return done;
    });
    await sample(bench, ROW.search, async (round) => {
      const { word, expected } = corpus.search(round);
      const done = await get("narrow", ["q", word]);
      agree("The canvas", narrowed.parse(JSON.parse(done.text)).hits, expected);
      return done;
    });
    await sample(bench, "Narrowing to the whole field", () => get("narrow", ["scopes", "notes"]), 3);
    await sample(bench, ROW.show, (n) => get("chunk", ["id", corpus.idOf(n + 1)]));
    await sample(bench, "A note's history", (n) => get("history", ["id", corpus.idOf(10 * n + 100)]), 3);
    const views = { overview: "The overview", runs: "The runs", moments: "The timeline", health: "Health" };
    for (const [name, what] of Object.entries(views)) await sample(bench, what, () => get(name), 3);
    await sample(bench, "A review of 100 changes", () => get("review", ["run", run]), 3);
    await sample(bench, "That run's graph, first time", () => get("picture", ["run", run]), 1);
    report(ROW.memory, peakMegabytes(pid), "MB");
  });
};
