import { diff } from "@fieldwork/workspace/diff/diff";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderDiff, renderStat, statOf } from "../render/diff.ts";

export async function run(
  { cwd }: Context,
  a: string | undefined,
  b: string | undefined,
  options: { stat?: boolean; scope?: string[] },
): Promise<Outcome> {
  const result = await inWorkspace(cwd, (workspace) => diff(workspace, a, b, options.scope ?? []));
  return {
    json: { ...result, stat: statOf(result) },
    text: () => (options.stat ? renderStat(result) : renderDiff(result)),
  };
}
