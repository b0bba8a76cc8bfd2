import { groupBy, messageOf } from "@fieldwork/core";
import { breachesOf, type Compare } from "@fieldwork/governance/policy/conflicts";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { termsFor } from "./member-terms.ts";

/** A dispatch's record lists this many. */
const BREACHES_KEPT = 10;

/** The models load only if some pair of sentences is alike enough to be worth judging. */
export function judgeOf({ run }: Dispatch, complete: MeteredModels["complete"]): Compare {
  const models = { embed: run.models.embed.bind(run.models), judge: run.models.judge.bind(run.models), complete };
  let opened: Promise<Compare> | undefined;
  return async (a, b) => {
    opened ??= import("@fieldwork/workspace/models/compare").then(({ comparerOf }) =>
      comparerOf(models, run.completes),
    );
    return (await opened)(a, b);
  };
}

/** Puts what a dispatch wrote before the judge. The judge can be wrong, so the reviewer is told, and decides. */
export async function judgeWork(dispatch: Dispatch, written: ReadonlyMap<string, string>): Promise<void> {
  const { run, member, record, invocable } = dispatch;
  // Without a completion model, a built-in only quotes what people wrote. A proposed policy has its own examination.
  if ((invocable.builtIn && !run.completes) || dispatch.stopping.signal.aborted) return;
  const texts = [...written].flatMap(([source, text]) => (source.startsWith("policies/") ? [] : { source, text }));
  if (texts.length === 0) return;
  try {
    const compare = judgeOf(dispatch, (request) => run.models.complete(request, dispatch.stopping.signal));
    const byIsPattern = groupBy(texts, ({ source }) => source.startsWith("patterns/"));
    const breaches = [
      ...(await breachesOf(termsFor(member), byIsPattern.get(true) ?? [], compare, { creating: true })),
      ...(await breachesOf(termsFor(member), byIsPattern.get(false) ?? [], compare)),
    ];
    if (breaches.length > 0) record.breaches = breaches.sort((a, b) => b.score - a.score).slice(0, BREACHES_KEPT);
  } catch (error) {
    run.notices.push(`The work of ${member.agent} could not be checked against its policies: ${messageOf(error)}`);
  }
}
