import { FieldworkError } from "@fieldwork/core/errors";
import { policiesInForce } from "@fieldwork/policy/show";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderInForce } from "../render/policy.ts";
import { BUNDLED } from "../running.ts";

interface Flags {
  for?: string[];
  guideline?: string[];
  prompt?: boolean;
}

export async function run({ cwd }: Context, agent: string | undefined, flags: Flags): Promise<Outcome> {
  if (agent === undefined && (flags.for || flags.guideline || flags.prompt))
    throw new FieldworkError("USAGE", "Name the agent that is asked.", {
      hint: "fieldwork policy show writer --for editor",
    });
  const chain = agent === undefined ? [] : [...(flags.for ?? []), agent];
  const json = await inWorkspace(cwd, (workspace) =>
    policiesInForce(workspace, chain, { ...BUNDLED, guidelines: flags.guideline }),
  );
  return {
    json,
    text: () => (flags.prompt ? (json.prompt ?? "") : renderInForce(json)),
    failed: json.problems.length > 0,
  };
}
