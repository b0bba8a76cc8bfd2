import { asFieldworkError, FieldworkError, jsonIn, LIMITS } from "@fieldwork/core";
import { Work } from "@fieldwork/mailbox/work";
import { Outcome } from "@fieldwork/operations/operation";
import { decodeLine } from "@fieldwork/workspace/input";
import { printJson } from "./output.ts";

/** A line that is too long is cut just past the limit, which is enough to refuse it. */
async function* linesOfInput(kept: Buffer[] | undefined): AsyncGenerator<Buffer> {
  let line = "";
  // Latin-1 keeps the bytes as they are, so that each line is decoded, or refused, by itself.
  for await (const piece of process.stdin.setEncoding("latin1") as AsyncIterable<string>) {
    kept?.push(Buffer.from(piece, "latin1"));
    for (const [at, part] of piece.split(/[\r\n]/).entries()) {
      if (at > 0) yield Buffer.from(line, "latin1");
      line = at > 0 ? part : line.length > LIMITS.fileBytes ? line : line + part;
    }
  }
  yield Buffer.from(line, "latin1");
}

function textsIn(line: string, keys: readonly string[]): string[] {
  const hint = `Each line is a JSON object such as {${keys.map((key) => `"${key}": "…"`).join(", ")}}.`;
  const value = jsonIn(line);
  if (value === undefined) throw new FieldworkError("INVALID_REQUEST", "The line is not JSON.", { hint });
  return keys.map((key) => {
    const text: unknown = Reflect.get(Object(value), key);
    if (typeof text === "string") return text;
    throw new FieldworkError("INVALID_REQUEST", `The line has no text under "${key}".`, { hint });
  });
}

/** A bad line gets an error in its place, so that the answers stay in step, and the command then ends with 1. */
export async function answerLines(
  keys: readonly string[],
  answer: (...texts: string[]) => Promise<object>,
): Promise<Outcome> {
  let [count, failed] = [0, false];
  // With the agent as the model, no line is printed until all of them are whole.
  const work = Work.current?.attempt && Work.current;
  const put = (value: object): unknown => (work ? work.lines.push(value) : printJson(value));
  for await (const line of linesOfInput(work?.input)) {
    if (line.toString().trim() === "") continue;
    if (process.stdout.destroyed) break;
    count++;
    try {
      put(await answer(...textsIn(decodeLine(line).trim(), keys)));
    } catch (error) {
      const { code, message, context } = asFieldworkError(error);
      put({ error: { code, message, hint: context.hint ?? "", line: count } });
      failed = true;
    }
  }
  return Outcome.printed(failed);
}
