import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { asFieldworkError, FieldworkError, jsonIn, LIMITS, Lines, oneLine, redact } from "@fieldwork/core";
import type { InvocableProcess } from "./invocable-process.ts";

/** After this long without a break, the other dispatches get their turn. */
const TURN_MS = 10;
const IN_FLIGHT = 256;
/** How long a pipe may stay open after the process's exit, held by something that left its process group. */
const LINGER_MS = 1000;

/** From Node 24 on, `readline` takes these for line breaks. JSON allows them unescaped. */
const SEPARATORS = /[\u2028\u2029]/g;

/** What a request came to. `outcome` is an error's code, or a word for a success. */
export interface ProtocolReply {
  json: string;
  outcome: string;
}

const jsonOf = (value: unknown): string =>
  JSON.stringify(value).replace(SEPARATORS, (found) => `\\u${found.charCodeAt(0).toString(16)}`);

/** `request` is its line without its id, so that a repeat reads the same. */
export interface ProtocolTurn {
  op: unknown;
  request: string;
}

/** Is told of each request as it is read, and of its reply. */
export interface ProtocolObserver {
  asked(turn: ProtocolTurn): void;
  answered(turn: ProtocolTurn, reply: ProtocolReply, sent: boolean): void;
}

const ID = /"id": ?([\d.]{1,20}|"[^"]{0,100}")/g;

/** Answers a process's requests until it has ended and every one of them is settled. */
export async function serve(
  process: InvocableProcess,
  perform: (op: unknown, request: unknown) => Promise<object>,
  meters: readonly ProtocolObserver[],
): Promise<void> {
  const { stdin, stdout } = process;
  if (!stdin) throw new Error("A process that speaks the protocol needs its input.");
  const inFlight = new Set<Promise<void>>();
  let [refusals, unread, turnStart, busy] = [0, 0, performance.now(), false];

  const send = (line: string): boolean => {
    if (process.stopped || !stdin.writable) return false;
    if (unread > LIMITS.unreadReplies || stdin.writableLength > LIMITS.unreadReplyBytes) {
      process.stop("flooded the engine with requests without reading the replies");
      return false;
    }
    unread++;
    stdin.write(line, () => unread--);
    return true;
  };
  const answer = async (request: unknown, line: string): Promise<void> => {
    const { id = null, op }: { id?: unknown; op?: unknown } = typeof request === "object" && request ? request : {};
    const valid = typeof id === "string" || typeof id === "number";
    const written = JSON.stringify(valid ? id : null);
    const turn = { op, request: line.replace(ID, (whole, value) => (value === written ? "" : whole)) };
    const reply = (key: "result" | "error", given: ProtocolReply): void => {
      const sent = send(`{"id":${written},"${key}":${given.json}}\n`);
      for (const meter of meters) meter.answered(turn, given, sent);
    };
    for (const meter of meters) meter.asked(turn);
    try {
      if (!valid) throw new FieldworkError("INVALID_REQUEST", "A request is an object with an `id` and an `op`.");
      const result = await perform(op, request);
      const skipped = "skipped" in result && result.skipped;
      reply("result", { json: jsonOf(result), outcome: typeof skipped === "string" ? skipped : "done" });
      refusals = 0;
    } catch (cause) {
      const { code, message, context } = asFieldworkError(cause);
      if (code === "FLOODED") process.stop(message);
      else if (code === "INTERNAL" || code === "GIT_FAILED") process.stop(`could not be served: ${message}`);
      else if (++refusals > LIMITS.refusalsInARow)
        process.stop(`flooded the engine: ${LIMITS.refusalsInARow} requests in a row were refused`);
      reply("error", { json: jsonOf({ code, message, file: context.file, line: context.line }), outcome: code });
    }
  };

  let linger: NodeJS.Timeout | undefined;
  const exited = process.exited.then(() => {
    linger = setInterval(() => busy || stdout.destroy(), LINGER_MS);
  });
  for await (const lines of linesOf(stdout, () =>
    process.stop(`flooded its output: a line ran past ${LIMITS.requestBytes / 2 ** 20} MB`),
  )) {
    busy = true;
    for (const line of lines) {
      if (process.stopped) break;
      const request = line.trim() === "" ? undefined : parse(line, process);
      if (request !== undefined) {
        const answering: Promise<void> = answer(request, line).then(() => void inFlight.delete(answering));
        inFlight.add(answering);
      }
      if (performance.now() - turnStart > TURN_MS && lines.length > 1) {
        await nextTurn();
        turnStart = performance.now();
      }
      if (inFlight.size >= IN_FLIGHT)
        await Promise.race([...inFlight].slice(0, 8).concat(process.exited.then(() => nextTurn())));
    }
    busy = false;
  }
  await exited;
  clearInterval(linger);
  // Writes took effect when they were read. What is left in flight has nobody to answer to.
  await process.drain();
}

function parse(line: string, process: InvocableProcess): unknown {
  const value = jsonIn(line);
  if (value !== undefined) return value;
  const shown = JSON.stringify(oneLine(redact(line.slice(0, 4096)), 80));
  process.stop(`printed a line that is not JSON: ${shown} (logs go to stderr)`);
  return undefined;
}

/** The whole lines of each piece of a stream, until it ends or is destroyed. */
async function* linesOf(stream: Readable, onOverflow: () => void): AsyncGenerator<string[]> {
  const splitter = new Lines();
  try {
    for await (const text of stream.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = splitter.add(text);
      if ((lines[0] ?? splitter.rest).length > LIMITS.requestBytes) return onOverflow();
      yield lines;
    }
  } catch (error) {
    if (!stream.destroyed) throw error;
  }
  yield [splitter.rest];
}
