import { type ThoughtType, thoughtTypes, writeTypes } from "@fieldwork/thinking/types";
import type { EditOptions } from "@fieldwork/workspace/edits/save";
import { inCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { cyan, dim, lines, paragraphs, wrapped } from "../render/terminal.ts";

export async function run({ cwd }: Context, options: EditOptions & { write?: boolean }): Promise<Outcome> {
  if (options.write) {
    const json = await inCheckout(cwd, (workspace) => writeTypes(workspace, options));
    return { json, text: () => renderSaved("Wrote the types to fields/thought-types/, for you to edit", json) };
  }
  const types = await inWorkspace(cwd, async ({ store }) => thoughtTypes((await store.working()).field));
  return { json: { types }, text: () => render(types) };
}

function render(types: ThoughtType[]): string {
  return paragraphs(
    lines(...types.map(({ name, text, file }) => wrapped(`${cyan(name.padEnd(12))}  `, `${text} ${dim(file ?? "")}`))),
    types.some(({ file }) => !file) && "To edit them: fieldwork thought-types --write",
  );
}
