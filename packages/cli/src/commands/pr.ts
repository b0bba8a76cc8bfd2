import { FieldworkError } from "@fieldwork/core/errors";
import { plural } from "@fieldwork/core/plural";
import { openRequest, planRequest, type RequestPlan } from "@fieldwork/sharing/pr";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { type Context, type Outcome, print } from "../outcome.ts";
import { canAsk, choose } from "../prompt.ts";
import { renderMarkdown, titleOf } from "../render/markdown.ts";
import { bold, lines, paragraphs, yellow } from "../render/terminal.ts";

const SHOWN = 10;

export async function run(
  context: Context,
  name: string,
  options: { remote?: string; base?: string; yes?: boolean; draft?: boolean },
): Promise<Outcome> {
  const plan = await inWorkspace(context.cwd, (workspace) => planRequest(workspace, name, options));
  const asks = (plan.notes.length > 0 || plan.hasOtherCommits) && !options.yes && canAsk(context);
  if (asks) {
    print(process.stderr, renderCarried(plan, "would also publish"));
    if ((await choose(`Push it to ${plan.remote.name}? [y]es, [N]o`, "yn", "n")) === "n")
      throw new FieldworkError("USAGE", "Stopped. Nothing was pushed.");
  }
  const request = {
    title: titleOf(plan.review),
    // The body does not pass through `print`, which is where the marks for terminal styles are otherwise taken out.
    body: renderMarkdown(plan.review).replace(/\p{Noncharacter_Code_Point}/gu, ""),
    draft: options.draft === true,
    consent: asks || options.yes === true,
  };
  const json = await inWorkspace(context.cwd, (workspace) => openRequest(workspace, plan, request));
  const { branch, remote, base, state, url, why, title, body } = json;
  const text = (): string =>
    paragraphs(
      lines(
        `Pushed ${branch} to ${remote}.`,
        !asks && renderCarried(plan, "also published"),
        state === "opened" && `Opened a pull request into ${base}${url ? `: ${url}` : "."}`,
        state === "exists" && `Its pull request is already open${url ? `: ${url}` : "."}`,
        why && `No request was opened: ${why}.`,
        why &&
          (url ? `Open it here, with the text below: ${url}` : `Ask for a merge into ${base} with the text below.`),
      ),
      why && bold(title),
      why && body,
    );
  return { json, text, failed: state === "failed" };
}

function renderCarried({ notes, commits, remote }: RequestPlan, verb: string): string {
  const section = (items: string[], what: string): string | false =>
    items.length > 0 &&
    lines(
      yellow(`The branch ${verb} ${what}:`),
      ...items.slice(0, SHOWN).map((item) => `  ${item}`),
      items.length > SHOWN && `  and ${items.length - SHOWN} more`,
    );
  return lines(
    section(notes, `${plural(notes.length, "file")} that you had not committed`),
    section(
      commits.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`),
      `${plural(commits.length, "commit")} of yours that ${remote.name} did not have`,
    ),
  );
}
