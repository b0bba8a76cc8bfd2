import { type PlaceOptions, place } from "@fieldwork/workspace/edits/place";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";

export async function run({ cwd }: Context, chunk: string, scope: string, options: PlaceOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => place(workspace, chunk, scope, options));
  return { json, text: () => renderSaved(`Done: ${json.summary}`, json) };
}
