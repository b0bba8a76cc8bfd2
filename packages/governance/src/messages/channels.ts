import { FieldworkError } from "@fieldwork/core";
import { isAmong } from "../policy/rules.ts";
import { type Binding, type Terms, violation } from "../policy/terms.ts";

const isNamedIn = (list: readonly string[] | undefined, { names }: Terms): boolean =>
  names.some((name) => isAmong(list, name));

function againstTalking(own: Terms, other: Terms): Binding | undefined {
  return own.policies.find(({ policy, passed, holder, since = holder }) => {
    const { allow, deny } = policy.rules.talk ?? {};
    // A policy that a requester passed down never blocks talk back to that requester, though it may to those above it.
    if (passed && own.requesters.includes(other.agent, own.requesters.indexOf(since))) return false;
    if (isNamedIn(deny, other)) return true;
    // If a policy lets its agents talk only to one hub, the hub may answer them.
    const isHub =
      isNamedIn(allow, own) && other.policies.some((binding) => binding.policy === policy && !binding.passed);
    return allow !== undefined && !isNamedIn(allow, other) && !isHub;
  });
}

/** A channel is closed in both directions if the policies of either end close it. */
export function againstChannel(a: Terms, b: Terms): Binding | undefined {
  return againstTalking(a, b) ?? againstTalking(b, a);
}

export function requireChannel(a: Terms, b: Terms): void {
  const binding = againstChannel(a, b);
  if (binding) throw violation(binding, `${a.agent} and ${b.agent} may not talk to each other`);
}

/** Throws unless the agent may open a conversation. A requester's policy can forbid that, but cannot allow it. */
export function requireUnasked({ agent, policies }: Terms, personAllows: boolean): void {
  const against = policies.find(({ policy }) => policy.rules.talk?.unasked === false);
  if (against) throw violation(against, `${agent} may not open a conversation unasked`);
  if (personAllows || policies.some(({ policy, passed }) => !passed && policy.rules.talk?.unasked)) return;
  throw new FieldworkError(
    "POLICY_VIOLATION",
    `${agent} may answer, and talk to its requester and to those it asks. To open another conversation it needs a policy with \`talk: {unasked: true}\`, or a run with --talk.`,
  );
}

export function requireOffRecord({ agent, policies }: Terms): void {
  const binding = policies.find(({ policy }) => policy.rules.talk?.off_record === false);
  if (binding) throw violation(binding, `${agent} may not talk off the record`);
}

export function requireLength({ policies }: Terms, text: string): void {
  const length = [...text].length;
  const binding = policies.find(({ policy }) => length > (policy.rules.talk?.max_chars ?? Infinity));
  if (binding) throw violation(binding, `A message of ${length} characters is too long`);
}

/** Throws once `max_messages` is reached. `sentBy` counts an agent's messages, including those sent on its behalf. */
export function requireAllowance({ policies }: Terms, sentBy: (holder: string) => number): void {
  for (const binding of policies) {
    const most = binding.policy.rules.talk?.max_messages ?? Infinity;
    const spent = [binding.holder, binding.since].find((agent) => agent !== undefined && sentBy(agent) >= most);
    if (spent !== undefined) throw violation(binding, `${spent} has sent its ${most} messages, and may send no more`);
  }
}
