import type { Body } from "@fieldwork/core";
import { isRule, sentencesIn } from "./prose.ts";
import { type Fault, isAmong, names, type Rules, readKeys, rulesSchema } from "./rules.ts";
import { withAllSecretFiles } from "./secrets.ts";

/** The front matter of a policy. The JSON Schema for editors is made from this. */
export const policySchema = rulesSchema.extend({
  agents: names.optional().describe("The agents or invocables that it binds. By default, all of them."),
  except: names.optional().describe("Agents that it does not bind."),
});

export interface Policy {
  /** `policies/<name>`; for the rules in an agent's own file, `agents/<name>`. */
  id: string;
  file: string;
  constitution: boolean;
  /** The agents that it binds, besides those that adopt it. If absent, it binds everyone. */
  agents?: string[];
  except?: string[];
  /** Its first sentence. */
  statement: string;
  text: string;
  rules: Rules;
  /** Why this version is in force although the working tree holds another. */
  superseded?: "uncommitted" | "unapproved" | "held";
}

/** A constitution may be a folder of files. Case is ignored, since many file systems ignore it. */
export function isConstitution(id: string): boolean {
  return /^policies\/constitution(?:\/|$)/i.test(id);
}

export function readPolicy(id: string, file: string, body: Body): { policy: Policy } | { fault: Fault } {
  const read = readKeys(policySchema, body);
  if ("fault" in read) return read;
  const { agents, except, ...rules } = read.keys;
  if (rules.paths?.deny) rules.paths.deny = withAllSecretFiles(rules.paths.deny);
  const constitution = isConstitution(id);
  if (constitution && (except?.length || (agents && !agents.some(meansEveryone))))
    return {
      fault: {
        key: except ? "except" : "agents",
        message: "The constitution binds everyone. Move a rule for some agents to a policy of its own.",
      },
    };
  const text = body.text?.trim() ?? "";
  const bare = (list: string[] | undefined): string[] | undefined =>
    list?.map((name) => name.replace(/^(?:fields\/)?(?:agents|invocables)\/|\.md$/g, ""));
  const policy = {
    id,
    file,
    constitution,
    agents: agents?.some(meansEveryone) ? undefined : bare(agents),
    except: bare(except),
    statement: sentencesIn(text.slice(0, 8000))[0]?.text ?? "",
    text,
    rules,
  };
  return { policy };
}

const meansEveryone = (name: string): boolean => /^(?:\*|all|everyone)$/i.test(name);

/** Whether a policy applies, without adoption, to an agent with these names. `claude-code` also means `claude`. */
export function binds({ agents, except }: Policy, known: readonly string[]): boolean {
  const all = known.flatMap((name) => (name === "claude" ? [name, "claude-code", "claude code"] : name));
  const isNamed = (list: string[] | undefined): boolean => all.some((name) => isAmong(list, name));
  return !isNamed(except) && (!agents || isNamed(agents));
}

/** The sentences of a policy that a text or another policy could contradict. */
export function clausesOf({ text, constitution }: Pick<Policy, "text" | "constitution">): string[] {
  const sentences = sentencesIn(text);
  const opensBlock = (at: number): boolean => sentences[at]?.block !== sentences[at - 1]?.block;
  const clauses = sentences.filter(
    ({ text, listed }, at) =>
      at === 0 || listed || isRule(text) || (constitution && (opensBlock(at) || !isAside(text))),
  );
  return [...new Set(clauses.map(({ text }) => text))];
}

/** Whether a sentence depends on the one before, and so cannot be judged alone. */
const isAside = (sentence: string): boolean => /^(?:because|otherwise|this|that|it|they|so)\b/i.test(sentence);
