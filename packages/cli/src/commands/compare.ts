import { FieldworkError } from "@fieldwork/core/errors";
import { type Comparer, comparingIn } from "@fieldwork/workspace/models/compare";
import { answerLines, textOrInput } from "../input.ts";
import type { Context, Outcome } from "../outcome.ts";
import { Progress } from "../render/progress.ts";
import { bold, dim, lines, red, wrapped } from "../render/terminal.ts";

async function compareTwo(compare: Comparer, a: string, b: string): Promise<Outcome> {
  const json = await compare(await textOrInput(a), await textOrInput(b));
  const verdict = json.contradiction ? red("Contradiction") : bold("No contradiction found");
  return { json, text: () => lines(`${verdict} ${dim(`(score ${json.score.toFixed(2)})`)}`, wrapped("", json.why)) };
}

export async function run(
  { cwd }: Context,
  a: string | undefined,
  b: string | undefined,
  { model, jsonl }: { model?: string; jsonl?: boolean },
): Promise<Outcome> {
  if (jsonl ? a !== undefined : !a?.trim() || !b?.trim() || (a === "-" && b === "-"))
    throw new FieldworkError("USAGE", "Give either two statements or --jsonl.", {
      hint: 'fieldwork compare "Never deploy on Fridays." "We deploy every Friday." One of the two may be -, for standard input.',
    });
  const progress = new Progress();
  try {
    return await comparingIn(cwd, { model, onEvent: progress.onEvent }, (compare) =>
      a && b ? compareTwo(compare, a, b) : answerLines(["a", "b"], compare),
    );
  } finally {
    progress.close();
  }
}
