import { type ThoughtType, thoughtTypes, writeTypes } from "@fieldwork/thinking/types";
import { inCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { flag, operation } from "../../operation.ts";
import { cyan, dim, lines, paragraphs, renderSaved, wrapped } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "thought-types --write",
  input: { write: flag("--write", "give each built-in type a file under fields/thought-types/"), commit },
  async run(options, { cwd }) {
    if (options.write) return inCheckout(cwd, (workspace) => writeTypes(workspace, options));
    return inWorkspace(cwd, async ({ store }) => ({ types: thoughtTypes((await store.working()).field) }));
  },
  text: (result) =>
    "files" in result
      ? renderSaved("Wrote the types to fields/thought-types/, for you to edit", result)
      : render(result.types),
});

function render(types: ThoughtType[]): string {
  return paragraphs(
    lines(...types.map(({ name, text, file }) => wrapped(`${cyan(name.padEnd(12))}  `, `${text} ${dim(file ?? "")}`))),
    types.some(({ file }) => !file) && "To edit them: fieldwork thought-types --write",
  );
}
