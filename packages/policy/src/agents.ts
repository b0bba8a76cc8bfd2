import { FieldworkError, type Problem } from "@fieldwork/core";
import type { Agent } from "@fieldwork/governance/policy/agent";
import { type BuiltIns, findInvocables } from "@fieldwork/runtime/invocables/invocable";
import { unportable } from "@fieldwork/store/file-names";
import { writeChunk } from "@fieldwork/store/format/write";
import { type EditOptions, type Saved, saveApart } from "@fieldwork/workspace/edits/save";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { agentNamed, readRulebook } from "./rulebook/rulebook.ts";
import { STARTER } from "./rulebook/starter.ts";

export async function listAgents(workspace: Workspace): Promise<{ agents: Agent[]; unreadable: Problem[] }> {
  const { agents, faults } = await readRulebook(workspace);
  return { agents: [...agents.values()], unreadable: faults.filter(({ agent }) => agent !== undefined) };
}

export interface NewAgent extends EditOptions {
  invocable?: string;
  policy?: string[];
  library?: string[];
  builtIns: BuiltIns;
}

export async function newAgent(
  workspace: Workspace,
  typed: string,
  brief: string | undefined,
  options: NewAgent,
): Promise<Saved & { id: string }> {
  const name = agentNamed(typed);
  const fault = unportable(name) ?? (/^readme$|[,{]/i.test(name) && "a policy could not name it");
  if (fault) throw new FieldworkError("USAGE", `"${name}" cannot name an agent: ${fault}.`);
  const [book, { field }] = await Promise.all([readRulebook(workspace), workspace.store.working()]);
  const file = `fields/agents/${name}.md`;
  const taken = [...book.agents.keys(), ...book.faults.flatMap(({ agent }) => agent ?? [])];
  if (taken.some((each) => each.toLowerCase() === name.toLowerCase()))
    throw new FieldworkError("CONFLICT", `There is an agent ${name} already.`, { file, hint: "Edit its file." });
  const { invocable, policy: policies, library } = options;
  if (invocable !== undefined) findInvocables(field, [invocable], options.builtIns);
  const unknown = policies?.find((each) => !book.policies.some(({ id }) => id === each || id === `policies/${each}`));
  if (unknown !== undefined)
    throw new FieldworkError("NOT_FOUND", `There is no policy "${unknown}".`, {
      hint: "`fieldwork policy list` names them.",
    });
  const content = writeChunk({ invocable, library, policies }, brief ?? `You are ${name}.`);
  return {
    id: `agents/${name}`,
    ...(await saveApart(workspace, new Map([[file, content]]), `Add the agent ${name}`, options)),
  };
}

/** Writes the starting policies that the workspace lacks. They stay uncommitted, since the constitution needs approving. */
export async function addStarter(workspace: Workspace): Promise<Saved> {
  const { field } = await workspace.store.working();
  const missing = [...STARTER].filter(([path]) => !field.file(path.replace(/\.md$/, "")));
  return saveApart(workspace, new Map(missing), "", { commit: false });
}
