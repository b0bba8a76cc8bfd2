import type { EditOptions } from "@fieldwork/engine/person/edit";
import { move } from "@fieldwork/engine/person/move";
import { inCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";

export async function run(
  { cwd }: Context,
  chunk: string,
  destination: string,
  options: EditOptions,
): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => move(workspace, chunk, destination, options));
  return {
    json,
    text: () =>
      renderSaved(
        json.id === json.from ? `Moved ${json.id}, which keeps its id` : `Moved ${json.from} to ${json.id}`,
        json,
      ),
  };
}
