import { shellWord } from "@fieldwork/core/shell";
import { type NewAgent, newAgent } from "@fieldwork/policy/agents";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";
import { BUNDLED } from "../running.ts";

export async function run(
  { cwd }: Context,
  name: string,
  brief: string | undefined,
  flags: Omit<NewAgent, "builtIns">,
): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => newAgent(workspace, name, brief, { ...flags, ...BUNDLED }));
  const text = (): string =>
    lines(renderSaved(`Added ${json.files[0]}`, json), `What binds it: fieldwork policy show ${shellWord(name)}`);
  return { json, text };
}
