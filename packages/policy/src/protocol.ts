import type { Request, Results } from "@fieldwork/core";
import { breachesOf, type Compare } from "@fieldwork/governance/policy/conflicts";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { judgeOf } from "./enforcement/judge-work.ts";
import { termsFor } from "./enforcement/member-terms.ts";
import { policiesIn } from "./enforcement/run-policies.ts";

/** A completion for a dispatch: after its briefing, and within its budgets. */
export async function completeFor(
  dispatch: Dispatch,
  { creating, ...request }: Request<"complete">,
): Promise<Results["complete"]> {
  const system = [await dispatch.briefing(creating), request.system].filter(Boolean).join("\n\n") || undefined;
  return charged(dispatch, { ...request, system });
}

function charged({ run, member, process }: Dispatch, request: Request<"complete">): Promise<Results["complete"]> {
  const chars = request.prompt.length + (request.system?.length ?? 0);
  return policiesIn(run)
    .guardOf(member)
    .budgets.complete(
      chars,
      (onCharge) => run.models.complete(request, process?.gone, onCharge),
      Boolean(run.models.agent),
    );
}

const chargedJudge = (dispatch: Dispatch): Compare => judgeOf(dispatch, (request) => charged(dispatch, request));

export async function policiesOf(dispatch: Dispatch): Promise<Results["policies"]> {
  const { showTerms } = await import("./show.ts");
  return { ...showTerms(termsFor(dispatch.member)), prompt: await dispatch.briefing() };
}

export async function vet(dispatch: Dispatch, { texts, creating }: Request<"vet">): Promise<Results["vet"]> {
  const given = texts.map((text, at) => ({ source: String(at), text }));
  return { breaches: await breachesOf(termsFor(dispatch.member), given, chargedJudge(dispatch), { creating }) };
}

export async function propose(
  dispatch: Dispatch,
  { rules, ...draft }: Request<"propose">,
): Promise<Results["propose"]> {
  const { proposeFrom } = await import("./proposals/propose.ts");
  return proposeFrom(dispatch, { ...draft, keys: rules, unplaced: true }, chargedJudge(dispatch));
}
