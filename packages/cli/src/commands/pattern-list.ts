import { type Listed, listPatterns, recordInWords } from "@fieldwork/patterns/listing";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { dueNotice, STARTING, shortened } from "../render/patterns.ts";
import { bold, dim, lines, paragraphs, yellow } from "../render/terminal.ts";

function renderListed({ name, description, status, agents, record }: Listed): string {
  const marks = [
    bold(name),
    status !== "active" && yellow(status),
    agents.length > 0 && dim(`of ${agents.join(", ")}`),
    record.uses > 0 && recordInWords(record),
  ];
  return lines(marks.filter(Boolean).join("  "), dim(`  ${shortened(description, 98)}`));
}

export async function run({ cwd }: Context, options: { agent?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => listPatterns(workspace, options));
  const text = (): string =>
    paragraphs(
      json.patterns.map(renderListed).join("\n") || `There is no pattern yet. ${STARTING}`,
      dueNotice(json.due),
    );
  return { json, text };
}
