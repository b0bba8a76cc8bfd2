import { FieldworkError } from "@fieldwork/core";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import type { Compare } from "@fieldwork/governance/policy/conflicts";
import type { Examination } from "@fieldwork/governance/policy/examine";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { type Rulebook, requireReadable } from "@fieldwork/governance/policy/terms";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { run } from "@fieldwork/runtime/run";
import { comparerOf } from "@fieldwork/workspace/models/compare";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import { requireWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import { policiesIn } from "../enforcement/run-policies.ts";
import { readRulebook } from "../rulebook/rulebook.ts";
import { type ExistingPolicies, fileOf, type PolicyDraft } from "./draft.ts";
import { everyPolicy, examineProposed } from "./examine.ts";

export interface Proposed extends Examination {
  policy: string;
  file: string;
}

/** Renders a draft, and refuses it if it would replace a policy without `amend`. */
function prepared(
  book: Rulebook,
  draft: PolicyDraft,
  read: ExistingPolicies["read"],
): { policy: Policy; content: string } {
  const { policy, content } = fileOf(draft, { policies: everyPolicy(book), read });
  const taken = everyPolicy(book).find(({ id }) => id.toLowerCase() === policy.id.toLowerCase());
  if (!taken || (draft.amend && taken.id === policy.id)) return { policy, content };
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `It collides with ${taken.id}, which has that name: “${taken.statement}”`,
    {
      file: taken.file,
      hint: `Give it another --name, or change that policy with --amend ${taken.id.slice("policies/".length)}.`,
    },
  );
}

/** Writes a policy on a dispatch's branch, where it binds nobody, and examines it. */
export async function proposeFrom(dispatch: Dispatch, draft: PolicyDraft, compare: Compare): Promise<Proposed> {
  const { run, member } = dispatch;
  const { policy, content } = prepared(policiesIn(run).book, draft, run.shared.read);
  const versions = new Map([[policy.file, run.shared.parsed(policy.file, content)]]);
  const outcome = run.shared.write(member, versions, { unbounded: true });
  dispatch.wrote(outcome);
  if (outcome.skipped) {
    const why =
      outcome.skipped === "rejected" ? "was proposed before, and a reviewer rejected it" : "says that already";
    throw new FieldworkError("VALIDATION_ERROR", `${policy.id} ${why}.`, { hint: "Reword it, or explain it better." });
  }
  const [{ policies: _, ...examination }] = await Promise.all([
    examineProposed(policiesIn(run).book, [policy], compare),
    run.head(),
  ]);
  return { policy: policy.id, file: policy.file, ...examination };
}

/** Proposes a policy as a run of its own, which is reviewed, shared and rejected like any other. `by` names who, if no person does. */
export async function proposePolicy(
  workspace: Workspace,
  draft: PolicyDraft,
  { model, by, onEvent }: ModelChoice & { by?: string },
): Promise<Proposed & { run: { id: string; branch: string } }> {
  requireWorkspace(workspace);
  const book = await readRulebook(workspace);
  requireReadable(book);
  prepared(book, draft, (path) => readWorkingFile(workspace.repository, path));
  let proposing: Promise<Proposed> | undefined;
  const perform = async (dispatch: Dispatch): Promise<undefined> => {
    proposing = proposeFrom(dispatch, draft, await comparerOf(dispatch.run.models, dispatch.run.completes));
    await proposing;
  };
  const result = await run(workspace, {
    invocables: {
      name: by ?? "proposal",
      isPerson: by === undefined,
      executable: [],
      timeoutMs: 0,
      builtIn: true,
      perform,
    },
    field: { field: "policies", read: [], write: [] },
    model,
    builtIns: {},
    client: "",
    signal: new AbortController().signal,
    onEvent(event) {
      if (
        event.type === "download" ||
        event.type === "fallback" ||
        event.type === "budget" ||
        event.type === "unavailable"
      )
        onEvent?.(event);
    },
  });
  const proposed = await proposing;
  if (!proposed) throw new FieldworkError("DISPATCH_FAILED", `The proposal ${result.dispatches[0]?.reason}.`);
  return { run: { id: result.run.id, branch: result.run.branch }, ...proposed };
}
