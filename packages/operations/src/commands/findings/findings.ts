import { plural } from "@fieldwork/core";
import { openFindings } from "@fieldwork/findings/open";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation, type Person } from "../../operation.ts";
import { bold, lines, paragraphs, renderUnread } from "../../render/index.ts";
import { renderOpenFinding } from "../../render/open-finding.ts";
import { readingHistory } from "../drift/history-progress.ts";
import { at } from "../options.ts";

export default operation({
  example: "findings",
  details:
    "This asks no model. Its conflicts come from an earlier `drift --meaning` in this clone, from your notes, and from runs that wait for review. A conflict stays open while both passages are unchanged, and a question until it has an answer.",
  input: { at },
  run: ({ at }, person: Person) =>
    readingHistory(person, (onProgress) =>
      inWorkspace(person.cwd, (workspace) => openFindings(workspace, { at, onProgress })),
    ),
  text: ({ findings, unread }) =>
    paragraphs(
      ...findings.map(renderOpenFinding),
      lines(
        renderUnread(unread),
        findings.length === 0
          ? "Nothing waits for a decision."
          : `${bold(`${plural(findings.length, "finding")}.`)} Go through them with \`fieldwork settle\`, or in a browser with \`fieldwork ui\`.`,
      ),
    ),
});
