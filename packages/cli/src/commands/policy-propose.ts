import { basename } from "node:path";
import { proposePolicy } from "@fieldwork/policy/propose";
import { draftFile } from "@fieldwork/policy/review";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { type DraftFlags, draftOf, withModel } from "../policy-drafts.ts";
import { hasErrors, renderFindings } from "../render/policy.ts";
import { dim, lines, paragraphs } from "../render/terminal.ts";

export async function run(
  context: Context,
  typed: string,
  explanation: string | undefined,
  flags: DraftFlags,
): Promise<Outcome> {
  const fromFile = draftFile(context, typed);
  const name = flags.name ?? (fromFile === undefined ? undefined : basename(typed).replace(/\.\w+$/, ""));
  const draft = await draftOf(fromFile ?? typed, { why: explanation, ...flags, name });
  const json = await withModel(flags, (options) =>
    inWorkspace(context.cwd, (workspace) => proposePolicy(workspace, draft, options)),
  );
  const { id, branch } = json.run;
  const text = (): string =>
    paragraphs(
      renderFindings(json.findings),
      lines(
        `Proposed ${json.policy} on the branch ${branch}. It binds nobody yet.`,
        `  fieldwork policy approve ${id}${hasErrors(json.findings) ? dim("   (better: reword it, and propose again)") : ""}`,
        `  fieldwork reject ${id}`,
      ),
    );
  return { json, text, failed: hasErrors(json.findings) };
}
