import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorIn, type Field, type Problem } from "@fieldwork/core";
import { type Repository, readEach } from "@fieldwork/git";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { isGlob, isSlip } from "@fieldwork/governance/policy/rules";
import { TRIAD } from "@fieldwork/runtime/invocables/invocable";
import type { State } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { agentEntries, agentFrom, located, policyEntries, policyFrom, type RuleFileProblem } from "./rulebook/files.ts";
import { readRulebook, unknownPolicy } from "./rulebook/rulebook.ts";

const warning = (code: string, file: string, message: string): Problem => ({
  ...errorIn(code, file, message),
  severity: "warning",
});

/** A file that cannot be parsed at all is reported by the field's own validation. */
const OURS = ["invalid-policy", "invalid-agent", "unknown-policy"];

/** A misspelt scope in a rule would protect nothing. */
function unknownScopes({ root }: Repository, field: Field, { file, rules }: Policy): Problem[] {
  const isNoFile = (denied: string): boolean => !existsSync(join(root, denied));
  const named = [rules.read, rules.write].flatMap((limit) => [
    ...(limit?.allow ?? []),
    ...(limit?.deny ?? []).filter(isNoFile),
  ]);
  return [...new Set(named)]
    .filter((scope) => !isGlob(scope) && field.resolve(scope.replace(/^fields\/|\/+$/g, "")).length === 0)
    .map((scope) => warning("unknown-scope", file, `A rule names the field or note "${scope}", which does not exist.`));
}

/** Any name may be an agent, so only a near miss of a known name is reported. */
function misspeltAgents(own: Iterable<string>, { file, agents = [] }: Policy): Problem[] {
  const known = [...own, ...AGENT_NAMES, "claude-code", ...TRIAD, "executor", "mender", "composer", "linker"].map(
    (name) => name.toLowerCase(),
  );
  return agents
    .filter((name) => !isGlob(name) && !known.includes(name.toLowerCase().replace(" ", "-")))
    .flatMap((name) => {
      const meant = known.find((each) => isSlip(name.toLowerCase(), each));
      return meant
        ? warning("unknown-agent", file, `It binds "${name}", which is no agent. Did you mean ${meant}?`)
        : [];
    });
}

/** What is wrong with the policies and agents of the working tree, or of a commit, and what waits for approval. */
export async function rulebookProblems(workspace: Workspace, field: Field, at?: State): Promise<Problem[]> {
  const { faults, pending, policies, agents } = await readRulebook(workspace, at);
  const filesThatAre = (why: Policy["superseded"]): string[] =>
    policies.flatMap(({ file, superseded }) => (superseded === why ? file : []));
  const awaits = (file: string, lead: string): Problem =>
    warning("awaits-approval", file, `${lead} until \`fieldwork policy approve ${file}\`.`);
  return [
    ...faults.filter(({ code }) => OURS.includes(code)).map(({ agent: _, ...problem }) => problem),
    ...pending.map(({ file }) => awaits(file, "An agent's change of this file is not in force")),
    ...filesThatAre("uncommitted").map((file) =>
      awaits(file, "The committed text binds too, and this cannot be committed,"),
    ),
    ...[...new Set(filesThatAre("held"))].map((file) =>
      awaits(file, "This was lifted while an agent worked, and binds"),
    ),
    ...policies
      .filter(({ superseded }) => !superseded)
      .flatMap((policy) => [
        ...unknownScopes(workspace.repository, field, policy),
        ...misspeltAgents(agents.keys(), policy),
      ]),
  ];
}

function faultsIn({ records }: Field): RuleFileProblem[] {
  const policies = policyEntries(records);
  const known = new Set(policies.map(({ record }) => record.chunk?.location));
  const read = [...policies.map(policyFrom), ...agentEntries(records).map(agentFrom)];
  return read
    .flatMap((result): RuleFileProblem[] => {
      if ("problem" in result) return [result.problem];
      if (!("agent" in result)) return [];
      return result.agent.policies.filter((id) => !known.has(id)).map((id) => unknownPolicy(result.agent, id));
    })
    .filter(({ code }) => OURS.includes(code));
}

/** The policies and agents that a change makes unreadable. `source` is where git has the new text: a commit, or "" for the index. */
export async function newFaults(
  repository: Repository,
  before: Field,
  after: Field,
  source: string,
): Promise<Problem[]> {
  const key = ({ file, message }: Problem): string => `${file}\0${message}`;
  const old = new Set(faultsIn(before).map(key));
  const fresh = faultsIn(after).filter((fault) => !old.has(key(fault)));
  const texts = await readEach(repository, fresh, ({ file }) => `${source}:${repository.toGit(file)}`);
  return fresh.map((fault, at) => located(fault, texts[at]));
}
