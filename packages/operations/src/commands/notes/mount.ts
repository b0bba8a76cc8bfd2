import { firstOf, plural, shellWord } from "@fieldwork/core";
import { mount } from "@fieldwork/workspace/edits/mount";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, operation, option, required } from "../../operation.ts";
import { lines, renderProblem, renderSaved, workspacePlace } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "mount docs/decisions --as adr",
  details:
    "Works for a docs folder, decision records, an Obsidian or Foam vault, or one file such as AGENTS.md. Mounts cannot overlap. It lists the files that it leaves out, and why. Repeat the command to see that list again.",
  input: { path: argument("<path>"), as: required(option("--as <field>", "the field's name")), commit },
  run: ({ path, as, ...options }, { cwd }) => inCheckout(cwd, (workspace) => mount(workspace, path, as, options)),
  text(result) {
    const { field, chunks, skipped, problems } = result;
    return lines(
      renderSaved(
        `Mounted ${workspacePlace({ file: result.folder })} as ${field}, with ${plural(chunks, "note")}`,
        result,
      ),
      ...[...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
        const files = skipped.flatMap((each) => (each.reason === reason ? workspacePlace({ file: each.file }) : []));
        return `  skipped ${firstOf(files, 3)}: ${reason}`;
      }),
      ...problems.map(renderProblem),
      chunks > 0 && `Next: fieldwork run triad --field ${shellWord(field)}`,
    );
  },
});
