// The published pairs are a clause and a rule from ContractNLI (Koreeda and Manning 2021, CC BY 4.0), labelled by its
// makers. Half are contradictions, and in the others the clause supports the rule. None is merely unrelated. `lexical`
// is at chance, since the two are never worded alike.
import * as z from "zod";
import { type Figure, inTrial, readLines, share, type Trial } from "./trial.ts";

const answer = z.object({ contradiction: z.boolean() });

/** `compare` on lines of `{a, b, label}`, where the label is `contradiction` or anything else. */
export async function evaluatePairs(file: string, trial: Trial): Promise<Figure[]> {
  const pairs = readLines(file, z.object({ a: z.string(), b: z.string(), label: z.string() }));
  const input = pairs.map(({ a, b }) => `${JSON.stringify({ a, b })}\n`).join("");
  const printed = await inTrial(trial, [], (fieldwork) => fieldwork(["compare", "--jsonl"], input));
  const answers = printed
    .trim()
    .split("\n")
    .map((line) => answer.parse(JSON.parse(line)));
  const wrong = pairs.filter(({ label }, at) => answers[at]?.contradiction !== (label === "contradiction"));
  for (const { a, b, label } of wrong) trial.tell(`${trial.model} missed ${label}: ${a} | ${b}`);
  return [["`compare`: accuracy", share(pairs.length - wrong.length, pairs.length)]];
}
