import { asFieldworkError } from "@fieldwork/core";
import type { Attempt } from "@fieldwork/mailbox/attempt";
import { commandChannel } from "@fieldwork/mailbox/background";
import type { Result } from "@fieldwork/mailbox/job";
import { follow } from "@fieldwork/mailbox/turn";
import { AGENTS_TURN, type Work } from "@fieldwork/mailbox/work";
import type { Outcome } from "@fieldwork/operations/operation";
import type { Person } from "@fieldwork/operations/person";
import { renderError } from "@fieldwork/operations/render/problems";
import { printResult, printTurn } from "./agent-turn.ts";
import { exitCodeOf, failureOf } from "./terminal/output.ts";

function resultOf(ending: PromiseSettledResult<Outcome>, lines: object[]): Result {
  if (ending.status === "rejected") {
    const error = asFieldworkError(ending.reason);
    return { code: exitCodeOf(error), json: [failureOf(error)], text: "", error: renderError(error) };
  }
  const { json, text, code } = ending.value;
  return json
    ? { code, json: [json], text: text() }
    : { code, json: lines, text: lines.map((line) => JSON.stringify(line)).join("\n") };
}

/** Ends a command whose model is the agent: with its result if that is whole, and otherwise with the open requests. */
export async function conclude(
  { manner, lines }: Work,
  attempt: Attempt,
  ending: PromiseSettledResult<Outcome>,
  person: Person,
): Promise<number> {
  const { job, isUnfinished, expired } = attempt;
  const result = isUnfinished ? undefined : resultOf(ending, lines);
  attempt.close((own) => {
    if (result) own.finish(result);
    if (manner !== "background") own.mark("delivered");
  });
  if (manner === "background") return result?.code ?? AGENTS_TURN;
  if (result || !job) return printResult(result ?? resultOf(ending, lines), person);
  // The notice has told the person how to go on.
  if (expired.aborted) return AGENTS_TURN;
  // This very command line has just been typed, so the agent's hooks have seen it.
  return printTurn(await follow(job, commandChannel({ launcher: person.launcher, mayRepeat: () => true })), person);
}
