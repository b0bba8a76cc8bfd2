import { resolve } from "node:path";
import { createPattern } from "@fieldwork/patterns/create";
import { readInput } from "@fieldwork/workspace/input";
import { argument, flag, type InputOf, list, Outcome, operation, option, type Person } from "../../operation.ts";
import { renderCreation } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { AGENT } from "../options.ts";
import { withProgress } from "../running.ts";

export const CREATION = {
  ...AGENT,
  name: option("--name <name>", "the new pattern's name"),
  steps: option("--steps <file>", "the new pattern's steps, from a file or -, instead of a model's"),
  source: list("--source <repository>", "a git repository or folder of skills to search for similar ones"),
  overrule: flag("--overrule", "go on although the pattern seems to go against a policy"),
};

const stepsIn = (cwd: string, file: string): Promise<string> => readInput(file === "-" ? file : resolve(cwd, file));

export async function create(person: Person, instruction: string, flags: InputOf<typeof CREATION>): Promise<Outcome> {
  const steps = flags.steps === undefined ? undefined : await stepsIn(person.cwd, flags.steps);
  return withProgress(person, async (workspace, starter, told) => {
    const created = await createPattern(workspace, instruction, { ...flags, ...starter, steps });
    return new Outcome(
      { outcome: "created", ...created },
      () => renderCreation(created, told),
      created.trips.length > 0,
    );
  });
}

export default operation({
  example: 'pattern create "Rotate the signing keys"',
  input: { instruction: argument("<instruction...>"), ...CREATION },
  run: async ({ instruction, ...flags }, person: Person) =>
    create(person, await textOrInput(instruction.join(" ")), flags),
});
