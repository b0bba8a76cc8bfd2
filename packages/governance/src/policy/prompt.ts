import { withoutComments } from "./prose.ts";
import { describeRules } from "./rules.ts";
import type { Binding, Guideline, Terms } from "./terms.ts";

/** Why a policy binds, in a few words. */
export function originOf({ through, holder, passed }: Binding): string {
  if (passed) return `passed down by ${holder}`;
  const origins = {
    constitution: "binds everyone",
    everyone: "binds every agent",
    named: `names ${holder}`,
    adopted: `adopted by ${holder}`,
    own: `in ${holder}'s own file`,
  };
  return origins[through];
}

/** Formats text as a block quote, so that it cannot pose as a heading of the prompt or as another rule. */
export const quoted = (text: string): string => text.replace(/^/gm, "> ");

function section(title: string, parts: readonly string[]): string[] {
  return parts.length > 0 ? [title, ...parts] : [];
}

const listed = ({ text, from }: Guideline): string => `From ${from}:\n${quoted(text)}`;

/** The start of an agent's system prompt: its brief, policies and guidelines. Empty if it has none. */
export function systemPrompt(terms: Terms, { creating = false }: { creating?: boolean } = {}): string {
  const policies = terms.policies.map((binding) => {
    const { id, rules } = binding.policy;
    const text = withoutComments(binding.policy.text).trim();
    const enforced = describeRules(rules).join("; ");
    return [`## ${id} (${originOf(binding)})`, text && quoted(text), enforced && `Enforced: ${enforced}.`]
      .filter(Boolean)
      .join("\n");
  });
  return [
    ...section(`# You are ${terms.agent}`, terms.brief ? [terms.brief] : []),
    ...section(
      "# Policies\nAll of these bind you. Where two differ, keep to the stricter; the constitution outranks the rest. If the task cannot be done within them, refuse and say which one stands in the way.",
      policies,
    ),
    ...section("# Guidelines for this request\nThey add to the policies, and lift none.", terms.guidelines.map(listed)),
    ...section("# Guidelines for every pattern that you create", creating ? terms.remembered.map(listed) : []),
  ].join("\n\n");
}
