import { add } from "@fieldwork/workspace/edits/add";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, list, operation, option, type Person } from "../../operation.ts";
import { renderSaved } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { commit } from "../options.ts";

export default operation({
  example: 'add ops "Backups are kept for 30 days."',
  input: {
    field: argument("<field>"),
    text: argument("<text>"),
    name: option("--name <name>", "its name, which is also its file's"),
    instance: list("--instance <scope>", "make it a member of this scope too"),
    relates: list("--relates <chunk>", "say that it is about this chunk"),
    set: list("--set <key=value>", "set a body key"),
    commit,
  },
  async run({ field, text, ...options }, { cwd }: Person) {
    const content = await textOrInput(text);
    return inCheckout(cwd, (workspace) => add(workspace, field, content, options));
  },
  text: (result) => renderSaved(`Added ${result.id}`, result),
});
