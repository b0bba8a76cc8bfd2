import { FieldworkError } from "@fieldwork/core";
import { policiesInForce } from "@fieldwork/policy/show";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { installed } from "../../installation.ts";
import { argument, flag, list, operation } from "../../operation.ts";
import { renderInForce } from "../../render/index.ts";
import { guidelines } from "../options.ts";

export default operation({
  example: "policy show writer --for editor",
  input: {
    agent: argument("[agent]"),
    for: list("--for <requester>", "an agent that asks it; repeat for a chain, first requester first"),
    guidelines,
    prompt: flag("--prompt", "print the system prompt that it would get"),
  },
  async run({ agent, ...flags }, { cwd }) {
    if (agent === undefined && (flags.for || flags.guidelines || flags.prompt))
      throw new FieldworkError("USAGE", "Name the agent that is asked.", {
        hint: "fieldwork policy show writer --for editor",
      });
    const chain = agent === undefined ? [] : [...(flags.for ?? []), agent];
    return inWorkspace(cwd, (workspace) =>
      policiesInForce(workspace, chain, { ...installed(), guidelines: flags.guidelines }),
    );
  },
  text: (result, flags) => (flags.prompt ? (result.prompt ?? "") : renderInForce(result)),
  failed: ({ problems }) => problems.length > 0,
});
