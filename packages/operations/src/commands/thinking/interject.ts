import { interject } from "@fieldwork/thinking/inbox";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";

export default operation({
  example: 'interject "Nobody has asked the couriers." --type void',
  details:
    "Works only while `think` is running. To add a thought after you have accepted the run, use `fieldwork add <field> <text> --instance <question's id> --instance <type>`.",
  input: {
    thought: argument("<thought>"),
    type: option("--type <type>", "its type of thought (default: relay)"),
    to: option("--to <run>", "the run or thinking field, when several are thinking"),
  },
  run: ({ thought, ...options }, { cwd }) =>
    inWorkspace(cwd, ({ repository }) => interject(repository, thought, options)),
  text: (result) => `Added thought ${result.seq} (${result.type}) to ${result.field}, in run ${result.run}.`,
});
