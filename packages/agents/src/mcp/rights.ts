import type { ToolCaller } from "@fieldwork/mailbox/tool-calls";
import type { Reader } from "./reader.ts";

/** What decides which requests of `--model agent` a connection may see. */
export function readingRights(agent: string, { boundary, terms }: Reader): Pick<ToolCaller, "party" | "readsAll"> {
  const rules = terms.policies.flatMap(({ policy }) => policy.rules.read ?? []);
  return { party: JSON.stringify([agent, boundary?.read, rules]), readsAll: !boundary && rules.length === 0 };
}
