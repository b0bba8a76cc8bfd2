import { thoughts } from "@fieldwork/thinking/thoughts";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { lines, paragraphs } from "../render/terminal.ts";
import { renderQuestion, renderThought } from "../render/thoughts.ts";

export async function run(
  { cwd }: Context,
  field: string | undefined,
  options: { type?: string; at?: string },
): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => thoughts(workspace, field, options));
  const none = `There is no thought${options.type ? ` of the type ${options.type}` : ""} here.`;
  const text = (): string =>
    paragraphs(
      ...json.fields.map((timeline) =>
        paragraphs(renderQuestion(timeline), lines(...timeline.thoughts.map(renderThought)) || none),
      ),
    ) || `${none}${options.at ? "" : " For a run that is not accepted yet, add --at last."}`;
  return { json, text };
}
