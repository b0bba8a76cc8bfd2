import { FieldworkError, plural } from "@fieldwork/core";
import { openRequest, planRequest, type RequestPlan } from "@fieldwork/sharing/pr";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, flag, Outcome, operation, option, type Person } from "../../operation.ts";
import {
  bold,
  firstFew,
  lines,
  paragraphs,
  renderMarkdown,
  titleOf,
  workspacePlace,
  yellow,
} from "../../render/index.ts";

const SHOWN = 10;

export default operation({
  example: "pr last --draft",
  details:
    "This also pushes the run's record to the remote's ledger, so that others can review the run after a plain `git fetch`. If the pull request is already open, its description is left as it is. With --json, `state` is opened, exists, manual (open it yourself at `url`) or failed.",
  input: {
    run: argument("<run>"),
    remote: option("--remote <remote>", "default: the one that `git push` would take"),
    base: option("--base <branch>", "the branch to merge into (default: the current one, or the remote's default)"),
    draft: flag("--draft", "open it as a draft"),
    yes: flag("-y, --yes", "push it even with uncommitted notes or another branch's commits"),
  },
  async run({ run, ...options }, person: Person) {
    const plan = await inWorkspace(person.cwd, (workspace) => planRequest(workspace, run, options));
    const asks = (plan.notes.length > 0 || plan.hasOtherCommits) && !options.yes && person.canAsk();
    if (asks) {
      person.tell(renderCarried(plan, "would also publish"));
      if ((await person.choose(`Push it to ${plan.remote.name}? [y]es, [N]o`, "yn", "n")) === "n")
        throw new FieldworkError("USAGE", "Stopped. Nothing was pushed.");
    }
    const request = {
      title: titleOf(plan.review),
      // The body does not pass through `print`, which is where the marks for terminal styles are otherwise taken out.
      body: renderMarkdown(plan.review).replace(/\p{Noncharacter_Code_Point}/gu, ""),
      draft: options.draft === true,
      consent: asks || options.yes === true,
    };
    const json = await inWorkspace(person.cwd, (workspace) => openRequest(workspace, plan, request));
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
    return new Outcome(json, text, state === "failed");
  },
});

function renderCarried({ notes, commits, remote }: RequestPlan, verb: string): string {
  const section = (items: string[], what: string): string | false =>
    items.length > 0 && lines(yellow(`The branch ${verb} ${what}:`), ...firstFew(items, SHOWN, (item) => `  ${item}`));
  return lines(
    section(
      notes.map((file) => workspacePlace({ file })),
      `${plural(notes.length, "file")} that you had not committed`,
    ),
    section(
      commits.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`),
      `${plural(commits.length, "commit")} of yours that ${remote.name} did not have`,
    ),
  );
}
