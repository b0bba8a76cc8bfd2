import { type Field, FieldworkError, LIMITS, redact } from "@fieldwork/core";
import { requireChannel, requireLength } from "@fieldwork/governance/messages/channels";
import {
  type Rulebook,
  requireInvocable,
  requireRole,
  type Terms,
  termsOf,
  violation,
} from "@fieldwork/governance/policy/terms";
import { agentOf, type Grant } from "@fieldwork/runtime/field/member";
import type { BuiltIns, Invocable } from "@fieldwork/runtime/invocables/invocable";
import { invocableNames } from "../rulebook/files.ts";
import { scopeRule } from "./scope-rules.ts";

/** It matches each request to a pattern, and carries that out. */
const DEFAULT_INVOCABLE = "executor";

/** The invocable that an agent's file makes it run. Undefined if the agent has no file. */
export function invocableOf({ agents }: Rulebook, name: string, field: Field, builtIns: BuiltIns): string | undefined {
  const agent = agents.get(name);
  return (
    agent && (agent.invocable ?? (invocableNames(field.records, builtIns).includes(name) ? name : DEFAULT_INVOCABLE))
  );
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
  const agent = agentOf(invocable, grant);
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
  // Refuses only a field that is denied outright, not one that is partly allowed. A child is never refused, since that would
  // reveal a hidden field.
  const hiding = requester ? undefined : scopeRule(field, terms, "read")?.(field.lineage(grant.field), true);
  if (hiding) throw violation(hiding, `${agent} may not read ${grant.field}`);
  return terms;
}
