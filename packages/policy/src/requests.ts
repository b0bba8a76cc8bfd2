import { FieldworkError } from "@fieldwork/core/errors";
import type { Field } from "@fieldwork/core/field";
import { LIMITS } from "@fieldwork/core/limits";
import { redact } from "@fieldwork/core/secrets";
import { requireChannel, requireLength } from "@fieldwork/governance/messages/channels";
import {
  type Rulebook,
  requireInvocable,
  requireReadable,
  requireRole,
  type Terms,
  termsOf,
  violation,
} from "@fieldwork/governance/policy/terms";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Grant } from "@fieldwork/runtime/field/member";
import { type BuiltIns, findBuiltIn, findInvocables, type Invocable } from "@fieldwork/runtime/invocables/invocable";
import { invocableNames } from "./files.ts";
import { remember as keep } from "./guidelines.ts";
import { blindError } from "./messages/blindness.ts";
import { agentNamed } from "./rulebook.ts";
import { scopeRule } from "./scopes.ts";

/** It matches each request to a pattern, and carries that out. */
const DEFAULT_INVOCABLE = "executor";

/** What does the work of an agent that has a file. */
export function invocableOf({ agents }: Rulebook, name: string, field: Field, builtIns: BuiltIns): string | undefined {
  const agent = agents.get(name);
  return (
    agent && (agent.invocable ?? (invocableNames(field.records, builtIns).includes(name) ? name : DEFAULT_INVOCABLE))
  );
}

/** Like `findInvocables`, but a name may be an agent's, whose invocable then runs as that agent. */
export function findWorkers(book: Rulebook, field: Field, names: readonly string[], builtIns: BuiltIns): Invocable[] {
  return names.flatMap((typed) => {
    if (typed === "triad") return findBuiltIn(typed, builtIns);
    const name = agentNamed(typed);
    requireReadable(book, name);
    const own = invocableOf(book, name, field, builtIns);
    if (own === undefined) return findInvocables(field, [typed], builtIns);
    return findInvocables(field, [own], builtIns).map((invocable) => ({ ...invocable, agent: name }));
  });
}

/** The terms on which an invocable takes a request, or a refusal if the policies of either side forbid the request. */
export function admitRequest(
  book: Rulebook,
  field: Field,
  invocable: Invocable,
  grant: Grant,
  requester?: Terms,
): Terms {
  const { name } = invocable;
  if (invocable.isPerson) return termsOf({ ...book, policies: [], agents: new Map() }, { agent: name });
  const agent = grant.as ?? invocable.agent ?? name;
  if (invocable.agent !== undefined && invocable.agent !== agent)
    throw new FieldworkError("USAGE", `${invocable.agent} is an agent itself, and cannot work as ${agent}.`);
  const { instruction, remember } = grant;
  const guidelines = (grant.guidelines ?? []).map((text) => redact(text));
  if (remember && guidelines.length === 0)
    throw new FieldworkError("INVALID_REQUEST", "There is no guideline to remember.");
  if (
    guidelines.length > LIMITS.guidelines ||
    guidelines.some((text) => text.trim() === "" || text.length > LIMITS.guidelineChars)
  )
    throw new FieldworkError(
      "INVALID_REQUEST",
      `A request has at most ${LIMITS.guidelines} guidelines, each of 1 to ${LIMITS.guidelineChars} characters.`,
    );
  const terms = termsOf(book, { agent, invocable: name, guidelines }, requester);
  if (requester) {
    requireRole(requester, "requester");
    if (guidelines.length > 0) requireRole(requester, "instructor");
    requireInvocable(requester, name, false);
    requireChannel(requester, terms);
    requireLength(requester, [instruction ?? "", ...guidelines].join(""));
  }
  if (requester || instruction !== undefined) requireRole(terms, "executor");
  if (guidelines.length > 0) requireRole(terms, "instructee");
  requireInvocable(terms, name, agent === name || (book.agents.get(agent)?.invocable ?? DEFAULT_INVOCABLE) === name);
  if (remember && terms.remembered.length + guidelines.length > LIMITS.guidelines)
    throw new FieldworkError("INVALID_REQUEST", `${agent} remembers at most ${LIMITS.guidelines} guidelines.`, {
      hint: `Lift some with \`fieldwork agent forget ${agent} <id>\`.`,
    });
  // A policy may allow only a part of the field, which is no reason to refuse. A child is told nothing of what is hidden.
  const hiding = requester ? undefined : scopeRule(field, terms, "read")?.(field.lineage(grant.field), true);
  if (hiding) throw violation(hiding, `${agent} may not read ${grant.field}`);
  return terms;
}

/** The same for a dispatch's request, which is also a message, and is paid for out of its budget. */
export function admitChild({ run, member }: Dispatch, invocable: Invocable, grant: Grant): Terms {
  const terms = admitRequest(run.book, run.start.field, invocable, grant, member.terms);
  member.guard.budgets.require("dispatches", 1);
  run.post.requireDiscreet(member, () => [grant.instruction, ...(grant.guidelines ?? [])].join("\n"));
  const blinding = run.blindness.isBlinded(member) ? run.blindness.beforeStart(member, terms) : undefined;
  if (blinding) throw blindError(blinding, member.terms.agent, terms.agent);
  return terms;
}

/** Puts an agent's request on the record, with any guidelines that are to be remembered. Undefined if there is neither. */
export function noteRequest(dispatch: Dispatch): Promise<unknown> | undefined {
  const { run, parent, grant, member } = dispatch;
  const { agent, guidelines, remembered } = member.terms;
  const given = guidelines.slice(parent?.member.terms.guidelines.length);
  const said = [grant.instruction, ...given.map(({ text }) => `Guideline: ${text}`)].filter(Boolean).join("\n\n");
  const fresh = grant.remember ? given.filter(({ text }) => !remembered.some((each) => each.text === text)) : [];
  if (fresh.length === 0 && !(parent && said)) return undefined;
  const kept = keep(run.repository, run.record.run, agent, fresh);
  run.book.remembered.set(agent, [...remembered, ...kept.remembered]);
  const noted = Promise.all([kept.stored, parent && run.post.onRequest(dispatch, "request", said)]);
  // A dispatch that waits for its turn hears of a failure only then.
  noted.catch(() => undefined);
  return noted;
}
