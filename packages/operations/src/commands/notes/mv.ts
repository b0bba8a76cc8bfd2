import { move } from "@fieldwork/workspace/edits/move";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { lines, listed, renderSaved } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "mv ops/backups ops/retention",
  details:
    "If the destination is a folder or ends in /, the note keeps its name. Links are updated, except links to attachments that start with /.",
  input: { chunk: argument("<note>"), destination: argument("<destination>"), commit },
  run: ({ chunk, destination, ...options }, { cwd }) =>
    inCheckout(cwd, (workspace) => move(workspace, chunk, destination, options)),
  text(result) {
    const did =
      result.id === result.from ? `Moved ${result.id}, which keeps its id` : `Moved ${result.from} to ${result.id}`;
    return lines(renderSaved(did, result), listed(result.skipped, "left behind"));
  },
});
