import { plural } from "@fieldwork/core";
import { check, checkChange } from "@fieldwork/workspace/check/check";
import { inCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { flag, Outcome, operation, option } from "../../operation.ts";
import { lines, renderInspection, renderProblem, renderSaved, workspacePlace } from "../../render/index.ts";
import { at, commit } from "../options.ts";

export default operation({
  example: "check --staged",
  input: {
    staged: flag("--staged", "only what the next commit would break", { conflicts: ["range", "at", "fix"] }),
    range: option("--range <a..b>", "only what these commits break", { conflicts: ["at", "fix"] }),
    fix: flag("--fix", "mend references to notes that were moved or deleted by hand", { conflicts: ["at"] }),
    at,
    commit,
  },
  async run(options, { cwd }) {
    const mended = options.fix
      ? await inCheckout(cwd, async (workspace) =>
          (await import("@fieldwork/workspace/edits/fix-references")).mend(workspace, options),
        )
      : undefined;
    const result = await (options.staged
      ? checkChange(cwd, "staged")
      : inWorkspace(cwd, (workspace) => check(workspace, options)));
    const { problems } = result;
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const text = (): string =>
      lines(
        mended?.fixed.map(({ file, message }) => `${workspacePlace({ file })}: ${message}`).join("\n"),
        mended && mended.files.length > 0 && renderSaved(`Mended ${plural(mended.files.length, "file")}`, mended),
        problems.map(renderProblem).join("\n"),
        renderInspection(result),
        problems.length > 0
          ? `${plural(errors, "error")}, ${plural(problems.length - errors, "warning")}.`
          : !options.staged && "No problems.",
      );
    return new Outcome({ ...result, ...mended }, text, errors > 0);
  },
});
