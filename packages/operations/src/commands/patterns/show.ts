import { plural } from "@fieldwork/core";
import { recordInWords } from "@fieldwork/governance/patterns/record";
import { type ShownPattern, showPattern } from "@fieldwork/patterns/listing";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import {
  bold,
  dim,
  dueNotice,
  green,
  lines,
  paragraphs,
  red,
  shortened,
  table,
  workspacePlace,
  wrapped,
  yellow,
} from "../../render/index.ts";

const LATEST = 10;

function rowOf({ run, agent, outcome, instruction, earlier }: ShownPattern["uses"][number]): string[] {
  const by = outcome?.by === "person" ? "a person" : "other agents";
  const judged = !outcome ? dim("not judged") : outcome.good ? green(`good, by ${by}`) : red(`bad, by ${by}`);
  return [run, agent, judged + (earlier ? dim(" (earlier steps)") : ""), shortened(instruction, 50)];
}

function render(pattern: ShownPattern): string {
  const { name, file, status, description, text, record, uses, proposals, due, agents, globs, scopes, sources } =
    pattern;
  const lists = Object.entries({ "Belongs to": agents, Globs: globs, "Works in": scopes, Sources: sources });
  return paragraphs(
    lines(
      `${bold(name)} ${dim(workspacePlace({ file }))}${status === "active" ? "" : ` ${yellow(status)}`}`,
      wrapped("", description),
      ...lists.map(([label, items]) => items.length > 0 && wrapped(dim(`${label}: `), items.join(", "))),
    ),
    text,
    lines(
      `${bold("Record:")} ${recordInWords(record)}${record.unjudged > 0 ? `; ${plural(record.unjudged, "use")} not judged` : ""}`,
      uses.length > LATEST && dim(`  ${plural(uses.length - LATEST, "earlier use")}, which --json lists`),
      table(uses.slice(-LATEST).map(rowOf), "  "),
      ...proposals.map((each) => `Its ${each.kind} was proposed in ${each.run}, which is ${each.status}.`),
    ),
    dueNotice(due),
  );
}

export default operation({
  example: "pattern show write-release-notes",
  input: { name: argument("<name>") },
  run: ({ name }, { cwd }) => inWorkspace(cwd, (workspace) => showPattern(workspace, name)),
  text: render,
});
