import * as z from "zod";
import { BIN } from "../../project.ts";
import { agree, chunkList, idsOf } from "../agreement.ts";
import { HITS, scopesOf } from "../corpus/notes.ts";
import { serving } from "../mcp-client.ts";
import { sample, type Timed } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

const page = z.object({ items: chunkList });
const QUERIES = 40;
const WRITES = 300;

/** A tool's result has a budget. An intersection is read page by page, and a search, which has no pages, gives what fits. */
export const mcp: Section = async (bench) => {
  const { corpus, root, report } = bench;
  const queries = Math.min(QUERIES, Math.floor(corpus.queries / 2));
  let served = 0;
  const peak = await serving({ args: [BIN, "mcp"], cwd: root }, async (call, started) => {
    const intersection = async (round: number): Promise<Timed> => {
      const query = corpus.intersection(round);
      const ids: string[] = [];
      let total = 0;
      for (let before = -1; before < ids.length && ids.length < HITS; ) {
        before = ids.length;
        const { ms, result } = await call("scope", { scopes: scopesOf(query), limit: HITS, offset: before });
        ids.push(...idsOf(page.parse(result).items));
        total += ms;
      }
      agree("The `scope` tool", ids, query.expected);
      return { ms: total };
    };
    const search = async (round: number): Promise<Timed> => {
      const { word, expected } = corpus.search(round);
      const { ms, result } = await call("search", { query: word, limit: HITS });
      const ids = idsOf(page.parse(result).items);
      agree("The `search` tool", ids, expected, HITS / 2);
      served = ids.length;
      return { ms };
    };
    const add = (n: number): Promise<Timed> => call("add", { field: "notes", text: corpus.note(corpus.size + n).text });
    await call("search", { query: corpus.search(queries).word, limit: HITS });
    report(ROW.start, performance.now() - started, "ms");
    for (const what of [ROW.intersection, ROW.intersectionAgain]) await sample(bench, what, intersection, queries);
    for (const what of [ROW.search, ROW.searchAgain]) await sample(bench, what, search, queries);
    report("Notes that fit in a search's result", served, "count");
    await sample(bench, ROW.show, (n) => call("scope", { scopes: [corpus.idOf(n)] }));
    report(ROW.firstWrite, (await add(0)).ms, "ms");
    await sample(bench, ROW.write, (n) => add(n + 1), WRITES);
    await sample(bench, "`place`", (n) => call("place", { chunk: corpus.idOf(n), scope: corpus.idOf(n + 77) }));
    await sample(bench, "`message`, reading", () => call("message", {}), 5);
    await sample(bench, "`trips`", () => call("trips", {}), 5);
  });
  report(ROW.memory, peak, "MB");
};
