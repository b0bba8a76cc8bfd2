import type { Problem } from "@fieldwork/core";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { originOf, systemPrompt } from "@fieldwork/governance/policy/prompt";
import { describeRules, ROLES, type Role, type Rules } from "@fieldwork/governance/policy/rules";
import {
  againstRole,
  type Guideline,
  type Party,
  type Rulebook,
  type Terms,
  termsAlong,
} from "@fieldwork/governance/policy/terms";
import type { BuiltIns } from "@fieldwork/runtime/invocables/invocable";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { invocableOf } from "./enforcement/requests.ts";
import { signersAt } from "./rulebook/approvals.ts";
import { invocableNames } from "./rulebook/files.ts";
import { agentNamed, readRulebook, requireAgent } from "./rulebook/rulebook.ts";

export interface ShownPolicy {
  id: string;
  file: string;
  statement: string;
  text: string;
  rules: Rules;
  /** The rules in words. */
  enforced: string[];
  /** Whom it binds, or why it binds this agent. */
  origin: string;
  /** The requester that passed it down. */
  from?: string;
  superseded?: Policy["superseded"];
}

export interface ShownTerms {
  agent: string;
  requesters: string[];
  /** The roles that it may take. */
  roles: Role[];
  policies: ShownPolicy[];
  /** Those of this request, and then those that it remembers. */
  guidelines: Guideline[];
  prompt: string;
}

export interface PoliciesInForce extends Partial<ShownTerms> {
  policies: ShownPolicy[];
  /** Agents' changes that bind nobody until they are approved. A removal has no statement. */
  pending: { file: string; statement?: string }[];
  approvers: string[];
  problems: Problem[];
}

function shown({ id, file, statement, text, rules, superseded }: Policy, origin: string, from?: string): ShownPolicy {
  return { id, file, statement, text, rules, enforced: describeRules(rules), origin, from, superseded };
}

export function showTerms(terms: Terms): ShownTerms {
  return {
    agent: terms.agent,
    requesters: terms.requesters,
    roles: ROLES.filter((role) => !againstRole(terms, role)),
    policies: terms.policies.map((binding) =>
      shown(binding.policy, originOf(binding), binding.passed ? binding.holder : undefined),
    ),
    guidelines: [...terms.guidelines, ...terms.remembered],
    prompt: systemPrompt(terms),
  };
}

function whomOf({ agents }: Rulebook, { id, constitution, agents: named, except = [] }: Policy): string {
  const adopters = [...agents.values()].filter(({ policies }) => policies.includes(id)).map(({ name }) => name);
  const whom = constitution ? "everyone" : !named ? "every agent" : [...new Set([...named, ...adopters])].join(", ");
  return whom === ""
    ? "binds nobody until an agent adopts it"
    : `binds ${whom}${except.length > 0 ? ` but ${except.join(", ")}` : ""}`;
}

/** Every policy or, for a chain of agents of which each asks the next, those that bind the last. */
export async function policiesInForce(
  workspace: Workspace,
  chain: readonly string[],
  { guidelines, builtIns }: { guidelines?: string[]; builtIns: BuiltIns },
): Promise<PoliciesInForce> {
  const { store, repository } = workspace;
  const [book, signers, { field }] = await Promise.all([
    readRulebook(workspace),
    signersAt(repository, store.status.head),
    store.working(),
  ]);
  const general = {
    pending: book.pending.map(({ file, policy }) => ({ file, statement: policy?.statement })),
    approvers: signers.map((line) => line.split(/\s/)[0] ?? ""),
    problems: book.faults,
  };
  const named = [...invocableNames(field.records, builtIns), ...book.policies.flatMap(({ agents = [] }) => agents)];
  const [first, ...rest] = chain.map((typed, at): Party => {
    const agent = named.includes(agentNamed(typed)) ? agentNamed(typed) : requireAgent(book, typed);
    return {
      agent,
      invocable: invocableOf(book, agent, field, builtIns),
      guidelines: at === chain.length - 1 ? guidelines : [],
    };
  });
  if (first) return { ...showTerms(termsAlong(book, [first, ...rest])), ...general };
  return { policies: book.policies.map((policy) => shown(policy, whomOf(book, policy))), ...general };
}
