import { agree } from "./agreement.ts";
import type { Corpus, Note } from "./corpus/notes.ts";
import { type Launched, launch } from "./launch.ts";
import { type Server, serving } from "./mcp-client.ts";
import { median, middle } from "./timing.ts";

const WRITES = 15;
const STARTS = 3;

export interface Bench {
  corpus: Corpus;
  /** An empty folder. */
  cwd: string;
  /** A folder that outlives it, for what is slow to make or install. */
  cache: string;
}

/** In milliseconds. `start` lasts until the first search is answered. */
export type Times = Record<"start" | "search" | "write", number>;

/** Seeds one tool through its own files and times it. It throws when an answer is wrong. */
export type Contestant = (bench: Bench) => Promise<Times>;

interface CommandLine {
  name: string;
  search(word: string): string[];
  /** The notes' names in what a search prints. */
  namesIn(stdout: string): string[];
  write(note: Note): Promise<Launched>;
}

export async function timeCommands({ corpus, cwd }: Bench, tool: CommandLine): Promise<Times> {
  const search = async (round: number): Promise<number> => {
    const { word, expected } = corpus.search(round);
    const { ms, stdout } = await launch(cwd, tool.search(word));
    agree(tool.name, tool.namesIn(stdout), expected);
    return ms;
  };
  return {
    start: await search(0),
    search: await median(corpus.queries - 1, (round) => search(round + 1)),
    write: await median(WRITES, async (round) => (await tool.write(corpus.note(corpus.size + round))).ms),
  };
}

type ToolCall = [tool: string, args: Record<string, unknown>];

interface McpServer extends Server {
  name: string;
  search(word: string): ToolCall;
  namesIn(result: unknown): string[];
  /** How many of the notes that match its result must hold. */
  least?: number;
  write(note: Note): ToolCall;
}

/** Only the last of several connections goes on to search and write. */
export async function timeServer({ corpus }: Bench, tool: McpServer): Promise<Times> {
  const starts: number[] = [];
  const times = { search: Number.NaN, write: Number.NaN };
  while (starts.length < STARTS)
    await serving(tool, async (call, started) => {
      const search = async (round: number): Promise<number> => {
        const { word, expected } = corpus.search(round);
        const { ms, result } = await call(...tool.search(word));
        agree(tool.name, tool.namesIn(result), expected, tool.least);
        return ms;
      };
      await search(0);
      if (starts.push(performance.now() - started) < STARTS) return;
      times.search = await median(corpus.queries - 1, (round) => search(round + 1));
      times.write = await median(WRITES, async (n) => (await call(...tool.write(corpus.note(corpus.size + n)))).ms);
    });
  return { start: middle(starts), ...times };
}
