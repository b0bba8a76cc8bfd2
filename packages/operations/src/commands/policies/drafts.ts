import type { PolicyDraft } from "@fieldwork/policy/proposals/draft";
import { type InputOf, list, option } from "../../operation.ts";
import { textOrInput } from "../input.ts";

export const DRAFT = {
  why: option("--why <explanation>", "the reason for the rule"),
  name: option("--name <name>", "the policy's name (default: its first words)"),
  agents: list("--agent <agent>", "an agent that it binds (default: all)"),
  amend: option("--amend <policy>", "reword this policy; one line is added to the constitution", {
    conflicts: ["name"],
  }),
};

export async function draftOf(
  typed: string,
  { why, name, agents, amend }: InputOf<typeof DRAFT>,
): Promise<PolicyDraft> {
  return { text: await textOrInput(typed), explanation: why, name: amend ?? name, agents, amend: amend !== undefined };
}
