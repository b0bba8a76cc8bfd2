import { type ThoughtType, thoughtTypes, writeTypes } from "@fieldwork/thinking/types";
import { inCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { flag, Outcome, operation } from "../../operation.ts";
import { cyan, dim, lines, paragraphs, renderSaved, workspacePlace, wrapped } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "thought-types --write",
  input: { write: flag("--write", "give each built-in type a file under fields/thought-types/"), commit },
  async run(options, { cwd }) {
    if (options.write) {
      const saved = await inCheckout(cwd, (workspace) => writeTypes(workspace, options));
      return new Outcome(saved, () => renderSaved("Wrote the types to fields/thought-types/, for you to edit", saved));
    }
    return inWorkspace(cwd, async ({ store }) => ({ types: thoughtTypes((await store.working()).field) }));
  },
  text: ({ types }) => render(types),
});

function render(types: ThoughtType[]): string {
  return paragraphs(
    lines(
      ...types.map(({ name, text, file }) =>
        wrapped(`${cyan(name.padEnd(12))}  `, `${text} ${dim(file ? workspacePlace({ file }) : "")}`),
      ),
    ),
    types.some(({ file }) => !file) && "To edit them: fieldwork thought-types --write",
  );
}
