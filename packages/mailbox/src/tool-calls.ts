import { FieldworkError } from "@fieldwork/core";
import type { Job, Origin } from "./job.ts";
import { type Asking, type Channel, follow, type Turn, takeTurn } from "./turn.ts";
import { Work } from "./work.ts";

/** Less than a result may hold, by what a batch says beside its requests. */
const ROOM = 30_000;
/** Clients give a tool a minute. */
const PATIENCE_MS = 45_000;

/** A connected agent, as the mailbox sees it. */
export interface ToolCaller {
  cwd: string;
  /** Stands for the agent and its reading rights. It sees only the calls that were made with the same. */
  party: string;
  /** A command reads as the person does, so only an agent from which nothing is hidden sees its requests. */
  readsAll: boolean;
  /** Calls a tool with the agent's own rights. */
  call(tool: string, input: Record<string, unknown>): Promise<object>;
}

type Call = Extract<Origin, { tool: string }>;

/** Gives the tool's result, or else the job in which its requests are open. */
async function attemptCall(caller: ToolCaller, origin: Call, id?: string): Promise<{ json: object } | { job: Job }> {
  const [outer, work] = [Work.current, new Work(origin, "tool", id)];
  Work.current = work;
  try {
    if (id) await (await work.useAgent()).claim();
    const [ending] = await Promise.allSettled([caller.call(origin.tool, origin.input)]);
    const { job, isUnfinished } = work.attempt ?? {};
    if (job && isUnfinished) return { job };
    if (ending.status === "rejected") throw ending.reason;
    work.attempt?.close((own) => {
      own.finish({ code: 0, json: [ending.value], text: JSON.stringify(ending.value) });
      if (!id) own.mark("delivered");
    });
    return { json: ending.value };
  } finally {
    work.attempt?.close();
    Work.current = outer;
  }
}

/** It starts no process: a stored command is the person's, and the server runs outside the agent's sandbox. */
function toolChannel(caller: ToolCaller): Channel {
  return {
    room: ROOM,
    patienceMs: PATIENCE_MS,
    words: {
      send: `Then call the tool \`answer\` with {"answers": [{"id": "<request's id>", "value": …}, …]}.`,
      again: (job) => `Call the tool \`answer\` with {"job": "${job}"}.`,
      rest: (job) => `\`answer\` with {"job": "${job}", "offset": n} shows the open requests from the nth on.`,
    },
    sees: ({ origin }) => ("tool" in origin ? origin.party === caller.party : caller.readsAll),
    async resume(job, { origin }) {
      if ("args" in origin) return `This tool starts no command: run \`fieldwork answer --job ${job.id}\` in a shell.`;
      await attemptCall(caller, origin, job.id);
      return undefined;
    },
  };
}

function shown(turn: Turn): object {
  if ("batch" in turn) return turn.batch;
  const { result, log, origin } = turn;
  const json = { ...(result.json.length === 1 ? result.json[0] : { lines: result.json }), ...(log && { log }) };
  if ("tool" in origin) return json;
  // A command's result is not made to fit a tool's.
  return JSON.stringify(json).length < ROOM
    ? { ...json, exit_code: result.code }
    : { text: result.text.slice(0, ROOM / 2), left_out: "The result is too long for JSON.", exit_code: result.code };
}

/** Calls a tool. If that leaves requests for the agent, their first batch takes the place of its result. */
export async function callTool(caller: ToolCaller, tool: string, input: Record<string, unknown>): Promise<object> {
  const ending = await attemptCall(caller, { cwd: caller.cwd, tool, input, party: caller.party });
  if ("json" in ending) return ending.json;
  if (!ending.job.isAlive && ending.job.open().length === 0)
    throw new FieldworkError("USAGE", "A tool cannot make a run with the agent as its model.");
  return shown(await follow(ending.job, toolChannel(caller)));
}

export const answerByTool = async (caller: ToolCaller, asking: Asking): Promise<object> =>
  shown(await takeTurn(caller.cwd, toolChannel(caller), asking));
