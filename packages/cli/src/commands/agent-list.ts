import { listAgents } from "@fieldwork/policy/agents";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { bold, dim, table } from "../render/terminal.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await inWorkspace(cwd, listAgents);
  const rows = json.agents.map(({ name, invocable, description, brief }) => [
    bold(name),
    dim(invocable ? `runs ${invocable}` : ""),
    (description ?? brief).split("\n")[0]?.slice(0, 80) ?? "",
  ]);
  return { json, text: () => table(rows) || "There is no agent yet. `fieldwork agent new <name>` makes one." };
}
