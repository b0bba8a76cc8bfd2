import type { Body } from "@fieldwork/core";
import * as z from "zod";
import { type Fault, names, type Rules, readKeys, rulesSchema } from "./rules.ts";

/** The front matter of an agent. The JSON Schema for editors is made from this. */
export const agentSchema = rulesSchema.extend({
  description: z.string("must be text").optional().describe("What it is for, in a line."),
  invocable: z.string("must be a name").optional().describe("The invocable that does its work."),
  library: names.optional().describe("The shared patterns that it has, by name or glob. By default, all."),
  policies: names.optional().describe("Policies that it adopts, beside those that name it or bind everyone."),
});

export interface Agent {
  name: string;
  file: string;
  description?: string;
  invocable?: string;
  /** Names or globs of the shared patterns that it has. Absent, it has all of them. */
  library?: string[];
  /** The ids of the policies that it adopts. */
  policies: string[];
  /** Rules in its own file. */
  rules: Rules;
  /** Its file's text, which opens its system prompt. */
  brief: string;
}

export function readAgent(name: string, file: string, body: Body): { agent: Agent } | { fault: Fault } {
  const read = readKeys(agentSchema, body, ["role"]);
  if ("fault" in read) return read;
  const { description, invocable, library, policies = [], ...rules } = read.keys;
  const agent = {
    name,
    file,
    description,
    invocable,
    library: library?.map((pattern) => pattern.replace(/^patterns\//, "")),
    policies: policies.map((policy) => `policies/${policy.replace(/^policies\/|\.md$/g, "")}`),
    rules,
    brief: body.text?.trim() ?? "",
  };
  return { agent };
}
