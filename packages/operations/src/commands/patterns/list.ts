import { recordInWords } from "@fieldwork/governance/patterns/record";
import { type ListedPattern, listPatterns } from "@fieldwork/patterns/listing";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation, option } from "../../operation.ts";
import { bold, dim, dueNotice, lines, paragraphs, STARTING, shortened, yellow } from "../../render/index.ts";

function renderListed({ name, description, status, agents, record }: ListedPattern): string {
  const marks = [
    bold(name),
    status !== "active" && yellow(status),
    agents.length > 0 && dim(`of ${agents.join(", ")}`),
    record.uses > 0 && recordInWords(record),
  ];
  return lines(marks.filter(Boolean).join("  "), dim(`  ${shortened(description, 98)}`));
}

export default operation({
  example: "pattern list --agent writer",
  input: { agent: option("--agent <agent>", "only this agent's library") },
  run: (options, { cwd }) => inWorkspace(cwd, (workspace) => listPatterns(workspace, options)),
  text: ({ patterns, due }) =>
    paragraphs(patterns.map(renderListed).join("\n") || `There is no pattern yet. ${STARTING}`, dueNotice(due)),
});
