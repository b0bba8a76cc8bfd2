import { thoughts } from "@fieldwork/thinking/thoughts";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";
import { lines, paragraphs, renderQuestion, renderThought } from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "thoughts --type rewriting --at last",
  input: { field: argument("[field]"), type: option("--type <type>", "only the thoughts of this type"), at },
  run: ({ field, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => thoughts(workspace, field, options)),
  text({ fields }, options) {
    const none = `There is no thought${options.type ? ` of the type ${options.type}` : ""} here.`;
    return (
      paragraphs(
        ...fields.map((timeline) =>
          paragraphs(renderQuestion(timeline), lines(...timeline.thoughts.map(renderThought)) || none),
        ),
      ) || `${none}${options.at ? "" : " For a run that is not accepted yet, add --at last."}`
    );
  },
});
