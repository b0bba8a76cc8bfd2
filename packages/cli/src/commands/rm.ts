import { plural } from "@fieldwork/core/plural";
import { type RemoveOptions, remove } from "@fieldwork/workspace/edits/remove";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, chunk: string, options: RemoveOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => remove(workspace, chunk, options));
  const others = json.removed.length - 1;
  return {
    json,
    text: () =>
      lines(
        renderSaved(
          `Removed ${json.id}${others > 0 ? ` and ${plural(others, "chunk")} that belonged to it` : ""}`,
          json,
        ),
        ...json.linked_from.map((file) => `  ${file} still links to it`),
      ),
  };
}
