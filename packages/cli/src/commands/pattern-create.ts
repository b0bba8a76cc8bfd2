import { resolve } from "node:path";
import { createPattern } from "@fieldwork/patterns/create";
import { readInput } from "@fieldwork/workspace/input";
import { textOrInput } from "../input.ts";
import type { Context, Outcome } from "../outcome.ts";
import { renderCreation } from "../render/patterns.ts";
import { withProgress } from "../running.ts";

export interface CreateFlags {
  model?: string;
  as?: string;
  guideline?: string[];
  remember?: boolean;
  name?: string;
  steps?: string;
  source?: string[];
  overrule?: boolean;
}

const stepsIn = (cwd: string, file: string): Promise<string> => readInput(file === "-" ? file : resolve(cwd, file));

export async function create(context: Context, instruction: string, flags: CreateFlags): Promise<Outcome> {
  const steps = flags.steps === undefined ? undefined : await stepsIn(context.cwd, flags.steps);
  return withProgress(context, async (workspace, starter, told) => {
    const json = await createPattern(workspace, instruction, {
      ...flags,
      ...starter,
      guidelines: flags.guideline,
      steps,
    });
    return {
      json: { outcome: "created", ...json },
      text: () => renderCreation(json, told),
      failed: json.trips.length > 0,
    };
  });
}

export async function run(context: Context, words: string[], flags: CreateFlags): Promise<Outcome> {
  return create(context, await textOrInput(words.join(" ")), flags);
}
