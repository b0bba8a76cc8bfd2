import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Contestant, timeServer } from "../contestant.ts";
import type { Note } from "../corpus/notes.ts";
import { installed } from "./install.ts";

const PACKAGE = "@modelcontextprotocol/server-memory";
const graph = z.object({ entities: z.array(z.object({ name: z.string() })) });

const entityOf = ({ name, kind, text }: Note): object => ({ name, entityType: kind, observations: [text] });

/** A note is an entity. */
export const serverMemory: Contestant = async (bench) => {
  const { corpus, cache, cwd } = bench;
  const file = join(cwd, "memory.jsonl");
  for (const note of corpus.notes()) appendFileSync(file, `${JSON.stringify({ type: "entity", ...entityOf(note) })}\n`);
  return timeServer(bench, {
    name: "server-memory",
    args: [join(installed(cache, PACKAGE), PACKAGE, "dist/index.js")],
    cwd,
    env: { MEMORY_FILE_PATH: file },
    search: (query) => ["search_nodes", { query }],
    namesIn: (result) => graph.parse(result).entities.map(({ name }) => name),
    write: (note) => ["create_entities", { entities: [entityOf(note)] }],
  });
};
