import { join } from "node:path";
import * as z from "zod";
import { BIN } from "../project.ts";
import { type Contestant, timeCommands, timeServer } from "./contestant.ts";
import { HITS } from "./corpus/notes.ts";
import { makeWorkspace } from "./corpus/workspace.ts";
import { fieldworkWith, launch } from "./launch.ts";

const found = z.object({ items: z.array(z.object({ id: z.string() })) });
const idsIn = (result: unknown): string[] => found.parse(result).items.map(({ id }) => id);

/** The first search builds the index. */
export const fieldworkCommands: Contestant = async (bench) => {
  const cwd = join(bench.cwd, "workspace");
  await makeWorkspace(bench.corpus, cwd, bench.cache);
  return timeCommands(
    { ...bench, cwd },
    {
      name: "Fieldwork",
      search: (word) => fieldworkWith("search", word, "--limit", `${HITS}`),
      namesIn: (stdout) => idsIn(JSON.parse(stdout)),
      write: ({ text }) => launch(cwd, fieldworkWith("add", "notes", "-"), { input: text }),
    },
  );
};

/** The index is built beforehand. A result has a budget, so long notes are cut and some may be left out. */
export const fieldworkServer: Contestant = async (bench) => {
  const cwd = join(bench.cwd, "workspace");
  await makeWorkspace(bench.corpus, cwd, bench.cache);
  await launch(cwd, fieldworkWith("search", bench.corpus.search(0).word));
  return timeServer(bench, {
    name: "The `search` tool",
    args: [BIN, "mcp"],
    cwd,
    search: (query) => ["search", { query, limit: HITS }],
    namesIn: idsIn,
    least: HITS / 2,
    write: ({ text }) => ["add", { field: "notes", text }],
  });
};
