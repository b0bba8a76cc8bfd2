import { type AddOptions, add } from "@fieldwork/workspace/edits/add";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { textOrInput } from "../input.ts";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";

export async function run({ cwd }: Context, field: string, text: string, options: AddOptions): Promise<Outcome> {
  const content = await textOrInput(text);
  const json = await inCheckout(cwd, (workspace) => add(workspace, field, content, options));
  return { json, text: () => renderSaved(`Added ${json.id}`, json) };
}
