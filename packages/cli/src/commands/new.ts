import { type ScaffoldOptions, scaffold } from "@fieldwork/workspace/edits/scaffold";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, name: string, options: ScaffoldOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => scaffold(workspace, name, options));
  return {
    json,
    text: () =>
      lines(
        renderSaved(`Made the invocable ${name}`, json),
        `Edit ${json.script}, then: fieldwork run ${name} --field <field>`,
      ),
  };
}
