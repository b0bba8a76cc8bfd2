import { tensions } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderEvidence } from "../render/chunks.ts";
import { lines, wrapped } from "../render/terminal.ts";

export async function run({ cwd }: Context, options: { at?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => tensions(workspace, options));
  const blocks = (): string[] =>
    json.tensions.map(({ why, evidence }) =>
      lines(wrapped("", why ?? "No reason was given."), renderEvidence(evidence, "  ")),
    );
  return { json, text: () => blocks().join("\n\n") || "No tension is marked." };
}
