import { scaffold } from "@fieldwork/workspace/edits/scaffold";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, choice, operation, withDefault } from "../../operation.ts";
import { lines, renderSaved, workspacePlace } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "new todos --language python",
  input: {
    name: argument("<name>"),
    language: withDefault(
      choice("--language <language>", "the script's language", ["javascript", "python"]),
      "javascript",
    ),
    commit,
  },
  run: ({ name, ...options }, { cwd }) => inCheckout(cwd, (workspace) => scaffold(workspace, name, options)),
  text: (result, { name }) =>
    lines(
      renderSaved(`Made the program ${name}`, result),
      `Edit ${workspacePlace({ file: result.script })}, then: fieldwork run ${name} --field <field>`,
    ),
});
