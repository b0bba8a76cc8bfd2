import { plural } from "@fieldwork/core/plural";
import { type CheckOptions, check, checkChange } from "@fieldwork/workspace/check/check";
import type { EditOptions } from "@fieldwork/workspace/edits/save";
import { inCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderProblem } from "../render/problems.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";
import { renderInspection } from "../render/trips.ts";

export async function run({ cwd }: Context, options: CheckOptions & EditOptions & { fix?: boolean }): Promise<Outcome> {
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
      mended?.fixed.map(({ file, message }) => `${file}: ${message}`).join("\n"),
      mended && mended.files.length > 0 && renderSaved(`Mended ${plural(mended.files.length, "file")}`, mended),
      problems.map(renderProblem).join("\n"),
      renderInspection(result),
      problems.length > 0
        ? `${plural(errors, "error")}, ${plural(problems.length - errors, "warning")}.`
        : !options.staged && "No problems.",
    );
  return { json: { ...result, ...mended }, text, failed: errors > 0 };
}
