import { prime } from "@fieldwork/agents/briefing/prime";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { installedFile } from "../../installation.ts";
import { argument, count, list, operation, option } from "../../operation.ts";

export default operation({
  example: "prime rotate the keys --file src/auth.ts",
  details:
    "Notes that name a --file, or whose `paths` key covers it, come first. With no task, it lists stale lines, open conflicts and recently changed notes. It ends by saying what did not fit. A token is counted as three bytes.",
  input: {
    task: argument("[task...]"),
    file: list("--file <path>", "a file that the task is about"),
    budget: count("--budget <tokens>", "the most to print (default: 2000)"),
    as: option("--as <agent>", "the agent whose policies apply"),
  },
  run: ({ task, ...options }, { cwd, model }) =>
    inWorkspace(cwd, (workspace) =>
      prime(workspace, { ...options, task: task.join(" "), model, engine: installedFile("fieldwork.cjs") }),
    ),
  text: ({ text }) => text,
});
