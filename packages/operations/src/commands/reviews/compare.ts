import { FieldworkError } from "@fieldwork/core";
import { type Comparer, comparingIn } from "@fieldwork/workspace/models/compare";
import { argument, flag, Outcome, operation, type Person } from "../../operation.ts";
import { bold, dim, lines, red, wrapped } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { withModel } from "../progress.ts";

async function compareTwo(compare: Comparer, a: string, b: string): Promise<Outcome> {
  const json = await compare(await textOrInput(a), await textOrInput(b));
  const verdict = json.contradiction ? red("Contradiction") : bold("No contradiction found");
  return new Outcome(json, () => lines(`${verdict} ${dim(`(score ${json.score.toFixed(2)})`)}`, wrapped("", json.why)));
}

export default operation({
  example: 'compare "Logs are kept for 30 days." "We retain logs for a year."',
  details:
    "Works in any folder. Pass - to read one statement from standard input. A score of 0.5 or more is a contradiction, and the exit code is 0 either way. With --jsonl, a bad line prints {error} and the exit code is 1. It sees no other notes, so it raises more false alarms than the sentinel does.",
  input: {
    a: argument("[a]"),
    b: argument("[b]"),
    jsonl: flag("--jsonl", "read {a, b} lines from standard input, and print a line for each"),
  },
  async run({ a, b, jsonl }, person: Person) {
    if (jsonl ? a !== undefined : !a?.trim() || !b?.trim() || (a === "-" && b === "-"))
      throw new FieldworkError("USAGE", "Give either two statements or --jsonl.", {
        hint: 'fieldwork compare "Never deploy on Fridays." "We deploy every Friday." One of the two may be -, for standard input.',
      });
    return withModel(person, (choice) =>
      comparingIn(person.cwd, choice, (compare) =>
        a && b ? compareTwo(compare, a, b) : person.answerLines(["a", "b"], compare),
      ),
    );
  },
});
