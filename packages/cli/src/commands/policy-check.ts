import { checkPolicy, reviewPolicies } from "@fieldwork/policy/review";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { type DraftFlags, draftOf, withModel } from "../policy-drafts.ts";
import { reviewOutcome } from "../render/policy.ts";

export async function run({ cwd }: Context, typed: string | undefined, flags: DraftFlags): Promise<Outcome> {
  const draft = typed === undefined ? undefined : await draftOf(typed, flags);
  return reviewOutcome(
    await withModel(flags, (options) =>
      inWorkspace(cwd, (workspace) =>
        draft ? checkPolicy(workspace, draft, options) : reviewPolicies(workspace, options),
      ),
    ),
  );
}
