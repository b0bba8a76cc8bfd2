import { messageOf } from "@fieldwork/core/errors";
import type { Request, Results } from "@fieldwork/core/protocol";
import { breachesOf, type Compare } from "@fieldwork/governance/policy/conflicts";
import { systemPrompt } from "@fieldwork/governance/policy/prompt";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { memoryPrompt } from "./messages/transcripts.ts";

/** A dispatch's record lists this many. */
const BREACHES_KEPT = 10;

/** All that an agent is told before its task: its brief, its policies and guidelines, and what it remembers. */
export async function briefingOf(dispatch: Dispatch, creating = false): Promise<string> {
  const { run, member } = dispatch;
  // The request that it is working on is its task, and no memory yet.
  const remembered = (await run.post.memoryOf(dispatch)).filter(
    (each) => each.kind !== "request" || each.run !== run.record.run,
  );
  return [systemPrompt(member.terms, { creating }), memoryPrompt(remembered)].filter(Boolean).join("\n\n");
}

/** A completion for a dispatch: after its briefing, and within its budgets. */
export async function completeFor(
  dispatch: Dispatch,
  { creating, ...request }: Request<"complete">,
): Promise<Results["complete"]> {
  const system = [await briefingOf(dispatch, creating), request.system].filter(Boolean).join("\n\n") || undefined;
  return charged(dispatch, { ...request, system });
}

function charged({ run, member, process }: Dispatch, request: Request<"complete">): Promise<Results["complete"]> {
  const chars = request.prompt.length + (request.system?.length ?? 0);
  return member.guard.budgets.complete(chars, (onCharge) => run.models.complete(request, process?.gone, onCharge));
}

/** The models load only if some pair of sentences is alike enough to be worth judging. */
function judgeOf({ run }: Dispatch, complete: MeteredModels["complete"]): Compare {
  const models = { embed: run.models.embed.bind(run.models), judge: run.models.judge.bind(run.models), complete };
  let opened: Promise<Compare> | undefined;
  return async (a, b) => {
    opened ??= import("@fieldwork/workspace/models/compare").then(({ comparerOf }) =>
      comparerOf(models, run.completes),
    );
    return (await opened)(a, b);
  };
}

export async function policiesOf(dispatch: Dispatch): Promise<Results["policies"]> {
  const { showTerms } = await import("./show.ts");
  return { ...showTerms(dispatch.member.terms), prompt: await briefingOf(dispatch) };
}

export async function vet(dispatch: Dispatch, { texts, creating }: Request<"vet">): Promise<Results["vet"]> {
  const given = texts.map((text, at) => ({ source: String(at), text }));
  const compare = judgeOf(dispatch, (request) => charged(dispatch, request));
  return { breaches: await breachesOf(dispatch.member.terms, given, compare, { creating }) };
}

export async function propose(
  dispatch: Dispatch,
  { rules, ...draft }: Request<"propose">,
): Promise<Results["propose"]> {
  const { proposeFrom } = await import("./propose.ts");
  return proposeFrom(
    dispatch,
    { ...draft, keys: rules, unplaced: true },
    judgeOf(dispatch, (request) => charged(dispatch, request)),
  );
}

/** Puts what a dispatch wrote before the judge. The judge can be wrong, so the reviewer is told, and decides. */
export async function judgeWork(dispatch: Dispatch): Promise<void> {
  const { run, member, record, invocable } = dispatch;
  // Without a completion model, a built-in only quotes what people wrote. A proposed policy has its own examination.
  if ((invocable.builtIn && !run.completes) || dispatch.stopping.signal.aborted) return;
  const texts = [...member.guard.written].flatMap(([source, text]) =>
    source.startsWith("policies/") ? [] : { source, text },
  );
  if (texts.length === 0) return;
  try {
    const compare = judgeOf(dispatch, (request) => run.models.complete(request, dispatch.stopping.signal));
    const isPattern = ({ source }: { source: string }): boolean => source.startsWith("patterns/");
    const breaches = [
      ...(await breachesOf(member.terms, texts.filter(isPattern), compare, { creating: true })),
      ...(await breachesOf(
        member.terms,
        texts.filter((text) => !isPattern(text)),
        compare,
      )),
    ];
    if (breaches.length > 0) record.breaches = breaches.sort((a, b) => b.score - a.score).slice(0, BREACHES_KEPT);
  } catch (error) {
    run.notices.push(
      `The work of ${member.terms.agent} could not be checked against its policies: ${messageOf(error)}`,
    );
  }
}
