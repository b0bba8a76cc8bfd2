// Times Fieldwork beside other stores of notes for agents. Usage: npm run bench -- --help
import { Command } from "commander";
import * as z from "zod";
import { fs, path, tmpdir } from "zx";
import type { Contestant } from "./bench/contestant.ts";
import { Corpus } from "./bench/corpus/notes.ts";
import { fieldworkCommands, fieldworkServer } from "./bench/fieldwork.ts";
import { backlog } from "./bench/peers/backlog.ts";
import { VERSIONS } from "./bench/peers/install.ts";
import { mulch } from "./bench/peers/mulch.ts";
import { serverMemory } from "./bench/peers/server-memory.ts";
import { duration, machine, table } from "./bench/tables.ts";

const METHOD = `
Every tool gets the same generated notes, of 1.3 KB on average, through its own files. A search asks for a word that 100
notes have, and each answer is compared with those notes. No word is asked twice. Times are medians of 3 to 15, except a
command's first answer, which is timed once. Files are in the system's cache. On a shared machine, two runs can differ by half.

Fieldwork validates each write and commits it to git; no peer commits. The peers come from npm, with no install scripts, and
then need no network. backlog.md is left out above 10,000 notes.

What grows with the notes: each command's \`git status\`, the index (3 KB a note, built once a clone), and the memory of
\`check\`, \`mv\`, the triad and the page. Git takes time in the square of a folder's size to commit into it, so use subfolders
past some ten thousand notes. A million have not been tried.`;

const CONTESTANTS: Record<string, Contestant> = {
  "Fieldwork, MCP": fieldworkServer,
  [`server-memory ${VERSIONS["@modelcontextprotocol/server-memory"]}, MCP`]: serverMemory,
  "Fieldwork, command": fieldworkCommands,
  [`mulch ${VERSIONS["@os-eco/mulch-cli"]}`]: mulch,
  [`backlog.md ${VERSIONS["backlog.md"]}`]: backlog,
};
const MOST_FOR_BACKLOG = 10_000;

const options = new Command("npm run bench --")
  .description("Prints how long a first answer, a search and a write take, beside the peers.")
  .option("--sizes <list>", "notes, in whole thousands", "1000,10000")
  .option("--cache <folder>", "keep the generated repositories and the peers here", (typed) => path.resolve(typed))
  .addHelpText("after", METHOD)
  .parse()
  .opts<{ sizes: string; cache?: string }>();
const sizes = z.array(z.coerce.number().min(1000).multipleOf(1000)).parse(options.sizes.split(","));

// Loading extra certificates nearly doubles a Node start.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.DO_NOT_TRACK = "1";

const [home, measuredOn] = [tmpdir(), machine()];
const rows: string[][] = [];
try {
  for (const size of sizes)
    for (const [name, contestant] of Object.entries(CONTESTANTS)) {
      if (contestant === backlog && size > MOST_FOR_BACKLOG) continue;
      console.error(`${name}, with ${size} notes`);
      const cwd = path.join(home, "work");
      fs.emptyDirSync(cwd);
      const { start, search, write } = await contestant({
        corpus: new Corpus(size, "flat"),
        cwd,
        cache: options.cache ?? home,
      });
      rows.push([size.toLocaleString("en"), name, ...[start, search, write].map(duration)]);
    }
} finally {
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
console.log(`\n${measuredOn}\n\n${table(["Notes", "Tool", "First answer", "Search", "Write"], rows)}`);
