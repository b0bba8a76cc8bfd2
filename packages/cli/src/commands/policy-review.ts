import { checkPolicy, reviewPolicies } from "@fieldwork/policy/review";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { withModel } from "../policy-drafts.ts";
import { reviewOutcome } from "../render/policy.ts";

export async function run(
  { cwd }: Context,
  target: string | undefined,
  flags: { at?: string; model?: string },
): Promise<Outcome> {
  return reviewOutcome(
    await withModel(flags, (options) =>
      inWorkspace(cwd, (workspace) =>
        target === undefined
          ? reviewPolicies(workspace, { ...options, at: flags.at })
          : checkPolicy(workspace, { text: target }, options),
      ),
    ),
  );
}
