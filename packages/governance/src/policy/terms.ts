import { FieldworkError, type Problem } from "@fieldwork/core";
import type { Agent } from "./agent.ts";
import { binds, type Policy } from "./policy.ts";
import { admits, isAmong, type Role } from "./rules.ts";

/** A rule in prose that an instructor gives with a request. */
export interface Guideline {
  text: string;
  /** An agent's name, or `a person`. */
  from: string;
  /** Its id, if it is remembered from an earlier request. */
  remembered?: string;
}

const PERSON = "a person";

/** The policies, agents and remembered guidelines of a workspace. */
export interface Rulebook {
  /** The policies in force, the constitution first. */
  policies: Policy[];
  /** Changes by agents that have reached this branch and that nobody has approved. A removal has no `policy`. */
  pending: { file: string; policy?: Policy }[];
  agents: ReadonlyMap<string, Agent>;
  /** Remembered guidelines, by the agent that they were given to. */
  remembered: Map<string, Guideline[]>;
  /** Files that cannot be read. One that names an `agent` blocks that agent, and any other blocks everyone. */
  faults: (Problem & { agent?: string })[];
}

/** A policy that binds an agent, and why it does. */
export interface Binding {
  policy: Policy;
  through: "constitution" | "everyone" | "named" | "adopted" | "own";
  /** The agent that it applies to directly: this one, or one of its requesters. */
  holder: string;
  /** It binds only because a requester passed it down. */
  passed: boolean;
  /** The earliest requester that it also binds, if that is not the holder. */
  since?: string;
}

/** One link in a chain of requests. */
export interface Party {
  agent: string;
  /** The invocable that does its work. A policy that names either binds it. */
  invocable?: string;
  /** The guidelines that its requester, or the person, gave with this request. */
  guidelines?: readonly string[];
}

/** What binds one agent in one request. */
export interface Terms {
  agent: string;
  /** Its own name and its invocable's. */
  names: string[];
  brief: string;
  /** The chain of requesters, from the first to its direct one. */
  requesters: string[];
  policies: Binding[];
  /** The guidelines of this request and of the requests above it. */
  guidelines: Guideline[];
  /** The guidelines that bind every pattern that it creates. */
  remembered: Guideline[];
}

export function violation({ policy, holder, passed }: Binding, what: string, hint?: string): FieldworkError {
  const source = passed ? `${policy.id}, passed down by ${holder},` : policy.id;
  if (policy.superseded === "held")
    hint ??= `It was lifted while an agent worked, and binds until the user runs \`fieldwork policy approve ${policy.file}\`.`;
  return new FieldworkError(
    "POLICY_VIOLATION",
    `${what}: ${source} forbids it.${(policy.statement && !policy.constitution && ` “${policy.statement}”`) || ""}`,
    { file: policy.file, hint, details: { policy: policy.id } },
  );
}

/** Throws if a policy, or this agent's file, cannot be read: what it would have forbidden is unknown. */
export function requireReadable({ faults }: Rulebook, agent?: string): void {
  const fault = faults.find((each) => each.agent === undefined || each.agent === agent);
  if (!fault) return;
  const { file, line, column, message, hint = `Mend ${file}, then repeat this command.` } = fault;
  const blocked = fault.agent === undefined ? "No agent runs while a policy" : `${agent} does not run while its file`;
  throw new FieldworkError("POLICY_VIOLATION", `${blocked} cannot be read. ${message}`, { file, line, column, hint });
}

/** The rules in an agent's own file. */
export function ownPolicy({ name, file, rules }: Agent): Policy {
  return { id: `agents/${name}`, file, constitution: false, agents: [name], statement: "", text: "", rules };
}

function ownBindings({ policies, agents }: Rulebook, holder: string, known: readonly string[]): Binding[] {
  const files = known.flatMap((name) => agents.get(name) ?? []);
  const adopted = new Set(files.flatMap((agent) => agent.policies));
  const bindings = policies.flatMap((policy): Binding[] => {
    const named = policy.constitution ? "constitution" : policy.agents ? "named" : "everyone";
    const through = binds(policy, known) ? named : adopted.has(policy.id) && "adopted";
    return through ? [{ policy, through, holder, passed: false }] : [];
  });
  const inFiles = files
    .filter(({ rules }) => Object.keys(rules).length > 0)
    .map((agent): Binding => ({ policy: ownPolicy(agent), through: "own", holder, passed: false }));
  return [...bindings, ...inFiles];
}

/** An agent's own policies together with all of its requester's. Nothing is ever dropped, so a chain only narrows. */
export function termsOf(book: Rulebook, { agent, invocable, guidelines = [] }: Party, requester?: Terms): Terms {
  const names = [...new Set([agent, invocable ?? agent])];
  for (const name of names) requireReadable(book, name);
  const own = ownBindings(book, agent, names).map((binding) => {
    const above = requester?.policies.find(({ policy }) => policy === binding.policy);
    return above ? { ...binding, since: above.since ?? above.holder } : binding;
  });
  const passed = (requester?.policies ?? [])
    .filter(({ policy }) => !own.some((binding) => binding.policy === policy))
    .map((binding) => ({ ...binding, passed: true }));
  const from = requester?.agent ?? PERSON;
  return {
    agent,
    names,
    brief: book.agents.get(agent)?.brief ?? "",
    requesters: requester ? [...requester.requesters, requester.agent] : [],
    policies: [...own, ...passed],
    guidelines: [...(requester?.guidelines ?? []), ...guidelines.map((text) => ({ text, from }))],
    remembered: book.remembered.get(agent) ?? [],
  };
}

/** The terms of the last party in a chain, each of which was asked by the one before. */
export function termsAlong(book: Rulebook, [first, ...rest]: readonly [Party, ...Party[]]): Terms {
  return rest.reduce((requester, party) => termsOf(book, party, requester), termsOf(book, first));
}

/** The policy that forbids a role. Roles are not passed down, or an agent that may not execute could not delegate. */
export function againstRole({ policies }: Terms, role: Role): Binding | undefined {
  return policies.find(({ policy, passed }) => !passed && !admits(policy.rules.roles, (list) => list.includes(role)));
}

export function requireRole(terms: Terms, role: Role): void {
  const binding = againstRole(terms, role);
  if (binding) throw violation(binding, `${terms.agent} may not act as ${role}`);
}

export function againstPattern({ policies }: Terms, pattern: string): Binding | undefined {
  const isIn = (list: readonly string[]): boolean => isAmong(list, pattern) || isAmong(list, `patterns/${pattern}`);
  return policies.find(({ policy }) => !admits(policy.rules.patterns, isIn));
}

export function requirePattern(terms: Terms, pattern: string): void {
  const binding = againstPattern(terms, pattern);
  if (binding) throw violation(binding, `${terms.agent} may not use the pattern ${pattern}`);
}

/** Throws if a policy forbids the invocable. An agent's own allow list need not name the agent's own invocable. */
export function requireInvocable(terms: Terms, invocable: string, isItself: boolean): void {
  const isIn = (list: readonly string[]): boolean =>
    isAmong(list, invocable) || isAmong(list, `invocables/${invocable}`);
  const binding = terms.policies.find(({ policy: { rules }, through, passed }) => {
    const spared = isItself && !passed && through !== "everyone" && through !== "constitution";
    return !admits(spared ? { deny: rules.invocables?.deny } : rules.invocables, isIn);
  });
  if (binding) throw violation(binding, `${invocable} may not be run`);
}
