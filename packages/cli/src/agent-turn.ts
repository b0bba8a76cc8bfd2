import { resolve } from "node:path";
import { personsPart } from "@fieldwork/agents/hooks/persons-commands";
import { LIMITS } from "@fieldwork/core";
import { commandChannel } from "@fieldwork/mailbox/background";
import type { Result } from "@fieldwork/mailbox/job";
import { answersIn, type Turn, takeTurn } from "@fieldwork/mailbox/turn";
import { batchText } from "@fieldwork/mailbox/turn-text";
import { AGENTS_TURN } from "@fieldwork/mailbox/work";
import type { Answering, Person } from "@fieldwork/operations/person";
import { readInput } from "@fieldwork/workspace/input";

export function printResult({ code, json, text, error }: Result, person: Person): number {
  if (person.json) for (const line of json) person.printJson(line);
  else if (error) person.tell(error);
  else person.print(text);
  return code;
}

export function printTurn(turn: Turn, person: Person): number {
  if ("result" in turn) {
    person.tell(turn.log);
    return printResult(turn.result, person);
  }
  const { batch } = turn;
  const code = batch.status !== "idle" ? AGENTS_TURN : batch.rejected ? 2 : 0;
  return printResult({ code, json: [batch], text: batchText(batch) }, person);
}

/** An agent's hooks see only `fieldwork answer`, so it starts nothing that they would have asked about. */
const mayRepeat = (args: string[]): boolean =>
  !personsPart(`fieldwork ${args.map((arg) => arg.replace(/[^\w=./-]/g, "_") || "_").join(" ")}`, "");

/** `fieldwork answer`. */
export async function answerRequests({ file, job, all }: Answering, person: Person): Promise<number> {
  const { cwd, launcher } = person;
  const text = file ? await readInput(file === "-" ? file : resolve(cwd, file), LIMITS.requestBytes) : "";
  const channel = commandChannel({ launcher, mayRepeat, all });
  return printTurn(await takeTurn(cwd, channel, { answers: answersIn(text), job }), person);
}
