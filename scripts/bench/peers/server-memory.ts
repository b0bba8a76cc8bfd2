import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { agree } from "../agreement.ts";
import type { Note } from "../corpus/notes.ts";
import { serving } from "../mcp-client.ts";
import { sample } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { installed } from "./install.ts";

const PACKAGE = "@modelcontextprotocol/server-memory";
const graph = z.object({ entities: z.array(z.object({ name: z.string() })) });

/** It has no intersection, so an entity's type names both of its groups, and one search finds them. */
const typeOf = ({ area, kind }: Pick<Note, "area" | "kind">): string => `${area}+${kind};`;
const entityOf = (note: Note): object => ({ name: note.name, entityType: typeOf(note), observations: [note.text] });

export const serverMemory: Section = async (bench) => {
  const { corpus, cache, scratch, report } = bench;
  const file = join(scratch, "memory.jsonl");
  for (const note of corpus.notes()) appendFileSync(file, `${JSON.stringify({ type: "entity", ...entityOf(note) })}\n`);
  const args = [join(installed(cache, PACKAGE), PACKAGE, "dist/index.js")];
  const peak = await serving({ args, cwd: scratch, env: { MEMORY_FILE_PATH: file } }, async (call, started) => {
    const ask = async (tool: string, args: Record<string, unknown>, expected: string[]): Promise<{ ms: number }> => {
      const { ms, result } = await call(tool, args);
      agree(
        "server-memory",
        graph.parse(result).entities.map(({ name }) => name),
        expected,
      );
      return { ms };
    };
    const write = (n: number): Promise<{ ms: number }> =>
      call("create_entities", { entities: [entityOf(corpus.note(corpus.size + n))] });
    await call("search_nodes", { query: corpus.search(0).word });
    report(ROW.start, performance.now() - started, "ms");
    await sample(bench, ROW.intersection, (round) => {
      const query = corpus.intersection(round);
      return ask("search_nodes", { query: typeOf(query) }, query.expected);
    });
    await sample(bench, ROW.search, (round) => {
      const { word, expected } = corpus.search(round);
      return ask("search_nodes", { query: word }, expected);
    });
    await sample(bench, ROW.show, (round) => ask("open_nodes", { names: [`n${round}`] }, [`n${round}`]));
    report(ROW.firstWrite, (await write(0)).ms, "ms");
    await sample(bench, ROW.write, (round) => write(round + 1));
  });
  report(ROW.memory, peak, "MB");
  report(ROW.disk, statSync(file).size / 1e6, "MB");
};
