import { thoughts } from "@fieldwork/thinking/thoughts";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument, option } from "../../parameters.ts";
import { lines, paragraphs } from "../../render/terminal.ts";
import { renderQuestion, renderThought } from "../../render/thoughts.ts";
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
