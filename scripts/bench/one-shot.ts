import { agree } from "./agreement.ts";
import type { Corpus, Intersection, Note } from "./corpus/notes.ts";
import { type Launched, launch, TimedOut } from "./launch.ts";
import { ROW } from "./rows.ts";
import type { Bench } from "./section.ts";
import { middle, rounds } from "./timing.ts";

/** A command line, and how to read the notes' names from what it prints. */
type Query = [command: string[], read: (stdout: string) => string[]];

/** How one tool is asked the questions that all of them are asked. */
export interface Tool {
  name: string;
  cwd: string;
  intersection(query: Intersection): Query;
  search(word: string): Query;
  show(note: Note): string[];
  write(note: Note): Promise<Launched>;
}

export interface Timed {
  ms: number;
  megabytes?: number;
}

const MOST_ROUNDS = 15;
const BUDGET_MS = 1500;
/** How long a peer may take over one answer. */
export const LIMIT_MS = 30_000;

/** Reports the median of up to `most` rounds, fewer when they are slow. Resolves to their peak memory. */
export async function sample(
  { report }: Bench,
  what: string,
  round: (round: number) => Promise<Timed>,
  most = MOST_ROUNDS,
): Promise<number> {
  const all: Timed[] = [];
  try {
    for (const at of rounds(1, most, BUDGET_MS)) all.push(await round(at));
    report(what, middle(all.map(({ ms }) => ms)), "ms");
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    report(what, error.message, "ms");
  }
  return Math.max(0, ...all.map(({ megabytes }) => megabytes || 0));
}

function questions(corpus: Corpus, tool: Tool): Record<string, (round: number) => Promise<Launched>> {
  const ask = async ([command, read]: Query, expected: string[]): Promise<Launched> => {
    const done = await launch(tool.cwd, command, { limitMs: LIMIT_MS });
    agree(tool.name, read(done.stdout), expected);
    return done;
  };
  return {
    [ROW.intersection]: (round) => {
      const query = corpus.intersection(round);
      return ask(tool.intersection(query), query.expected);
    },
    [ROW.search]: (round) => {
      const { word, expected } = corpus.search(round);
      return ask(tool.search(word), expected);
    },
    [ROW.show]: (round) => {
      const note = corpus.note(round + 1);
      return ask([tool.show(note), (stdout) => (stdout.includes(note.title) ? [note.name] : [])], [note.name]);
    },
    [ROW.write]: (round) => tool.write(corpus.note(corpus.size + round)),
  };
}

/** Times a tool's whole processes, and checks each answer. Resolves to its peak memory. */
export async function timeTool(bench: Bench, tool: Tool): Promise<number> {
  const peaks: number[] = [];
  for (const [what, round] of Object.entries(questions(bench.corpus, tool)))
    peaks.push(await sample(bench, what, round));
  return Math.max(...peaks);
}
