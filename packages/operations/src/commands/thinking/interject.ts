import { interject } from "@fieldwork/thinking/inbox";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";

export default operation({
  example: 'interject "Nobody has asked the couriers." --type void',
  details:
    "Works only while `think` is running. To add a thought after you have accepted the run, use `fieldwork add <field> <thought> --instance <question's id> --instance relay`. `fieldwork thoughts` shows the id, and `fieldwork thought-types` lists the types besides relay.",
  input: {
    thought: argument("<thought>"),
    type: option("--type <type>", "its type of thought (default: relay)"),
    to: option("--to <run>", "the run or thinking field, when several are thinking"),
  },
  run: ({ thought, ...options }, { cwd }) =>
    inWorkspace(cwd, ({ repository }) => interject(repository, thought, options)),
  text: (result) => `Added your thought to ${result.field} as number ${result.seq}, in run ${result.run}.`,
});
