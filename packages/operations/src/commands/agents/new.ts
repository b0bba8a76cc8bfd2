import { shellWord } from "@fieldwork/core";
import { newAgent } from "@fieldwork/policy/agents";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { installed } from "../../installation.ts";
import { argument, list, operation, option } from "../../operation.ts";
import { lines, renderSaved, workspacePlace } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: 'agent new editor "You check notes for clarity."',
  input: {
    name: argument("<name>"),
    brief: argument("[brief]"),
    invocable: option("--invocable <name>", "what does its work (default: the pattern that matches each request)"),
    policy: list("--policy <name>", "a policy that it adopts"),
    library: list("--library <pattern>", "a shared pattern that it has, or a glob (default: all)"),
    commit,
  },
  run: ({ name, brief, ...flags }, { cwd }) =>
    inCheckout(cwd, (workspace) => newAgent(workspace, name, brief, { ...flags, ...installed() })),
  text: (result, { name }) =>
    lines(
      renderSaved(`Added ${workspacePlace({ file: result.files[0] ?? "" })}`, result),
      `What binds it: fieldwork policy show ${shellWord(name)}`,
    ),
});
