import { move } from "@fieldwork/workspace/edits/move";
import type { EditOptions } from "@fieldwork/workspace/edits/save";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { listed } from "../render/skipped.ts";
import { lines } from "../render/terminal.ts";

export async function run(
  { cwd }: Context,
  chunk: string,
  destination: string,
  options: EditOptions,
): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => move(workspace, chunk, destination, options));
  const did = json.id === json.from ? `Moved ${json.id}, which keeps its id` : `Moved ${json.from} to ${json.id}`;
  return { json, text: () => lines(renderSaved(did, json), listed(json.skipped, "left behind")) };
}
