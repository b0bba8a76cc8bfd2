import { plural } from "@fieldwork/core";
import { remove } from "@fieldwork/workspace/edits/remove";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, flag, operation } from "../../operation.ts";
import { lines, renderSaved, workspacePlace } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "rm ops/backups",
  details:
    "Also removes generated questions that are only about this note. Markdown links to it, and its attachments, stay. With --force, git keeps a copy of the uncommitted text, and the command says how to read it.",
  input: {
    chunk: argument("<note>"),
    recursive: flag("-r, --recursive", "remove a folder and all its notes; attachments stay"),
    force: flag("-f, --force", "remove it even with uncommitted edits"),
    commit,
  },
  run: ({ chunk, ...options }, { cwd }) => inCheckout(cwd, (workspace) => remove(workspace, chunk, options)),
  text(result) {
    const others = result.removed.length - 1;
    return lines(
      renderSaved(
        `Removed ${result.id}${others > 0 ? ` and ${plural(others, "note")} that belonged to it` : ""}`,
        result,
      ),
      ...result.linked_from.map((file) => `  ${workspacePlace({ file })} still links to it`),
    );
  },
});
