import { search } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderChunks } from "../render/chunks.ts";

export async function run(
  { cwd }: Context,
  words: string[],
  options: { limit: number; at?: string },
): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => search(workspace, words.join(" "), options));
  return { json, text: () => renderChunks(json.items) || "No chunk holds all of those words." };
}
