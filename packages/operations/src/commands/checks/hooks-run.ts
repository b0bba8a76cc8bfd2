import { text as readText } from "node:stream/consumers";
import { FieldworkError, placeOf, plural } from "@fieldwork/core";
import { isOwnMerge, type LeftBehind } from "@fieldwork/workspace/hooks/left-behind";
import { checkCommit, checkPush } from "@fieldwork/workspace/hooks/run";
import { HOOKS } from "@fieldwork/workspace/hooks/script";
import { argument, Outcome, operation, type Person } from "../../operation.ts";
import {
  bold,
  firstFew,
  lines,
  paragraphs,
  renderDriftFinding,
  renderInspection,
  renderProblemAt,
  repositoryPlace,
  yellow,
} from "../../render/index.ts";

const STOPPED = new Map([
  ["pre-commit", "commit. Mend the files, stage them and commit again"],
  ["pre-merge-commit", "merge. Mend the files, stage them and commit, or run `git merge --abort`"],
  ["pre-push", "push. Mend the files in a new commit and push again"],
]);

/** More would scroll git's own output away. */
const STALE_SHOWN = 10;

const stopped = (hook: string): string | undefined => (isOwnMerge() ? "merge" : STOPPED.get(hook));

export default operation({
  example: "hooks run pre-commit",
  input: { hook: argument("<hook>"), args: argument("[args...]") },
  async run({ hook }, { cwd }: Person) {
    if (!STOPPED.has(hook))
      throw new FieldworkError("USAGE", `There is no check for "${hook}".`, {
        hint: `Choose from ${HOOKS.join(", ")}.`,
      });
    const json = await (hook === "pre-push" ? checkPush(cwd, await pushedRefs()) : checkCommit(cwd));
    const { problems, drift } = json;
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const isStale = drift?.blocks === true && (drift.findings.length > 0 || drift.failure !== undefined);
    const checked = (): string =>
      lines(
        problems
          .map((problem, at) =>
            lines(
              problem.ref !== problems[at - 1]?.ref && bold(`In ${problem.ref}:`),
              renderProblemAt(repositoryPlace, problem),
            ),
          )
          .join("\n"),
        renderInspection(json),
        errors > 0 && `Fieldwork found ${plural(errors, "new error")} and stopped the ${stopped(hook)}.`,
      );
    const text = (): string => paragraphs(drift && renderLeftBehind(drift, hook), checked());
    return new Outcome(json, text, errors > 0 || isStale);
  },
});

function renderLeftBehind({ findings, failure, blocks }: LeftBehind, hook: string): string {
  const override = "To let it through once, set FIELDWORK_DRIFT_BLOCK=false.";
  if (failure !== undefined)
    return lines(
      `${yellow("The documents were not checked:")} ${failure}`,
      blocks && `Fieldwork stopped the change, as it was asked to. ${override}`,
    );
  if (findings.length === 0) return "";
  const count = plural(new Set(findings.map(placeOf)).size, "stale line");
  const hasFix = findings.some(({ fix }) => fix);
  const ending = blocks
    ? lines(
        `Fieldwork found ${count} and stopped the ${stopped(hook)}.`,
        hasFix &&
          !isOwnMerge() &&
          "To commit the fixes with it, stage your change and run:\n  fieldwork drift --staged --apply && git commit",
        override,
      )
    : lines(
        `This change leaves ${count} behind.`,
        hasFix &&
          "To add the fixes to this commit, run:\n  fieldwork drift --range HEAD~..HEAD --apply && git commit --amend --no-edit",
      );
  return paragraphs(...firstFew(findings, STALE_SHOWN, renderDriftFinding, "which `fieldwork drift` lists"), ending);
}

/** The pre-commit framework reads git's lines itself, and passes one ref on in the environment. */
async function pushedRefs(): Promise<string> {
  const { PRE_COMMIT_LOCAL_BRANCH: local, PRE_COMMIT_REMOTE_BRANCH: remote } = process.env;
  const { PRE_COMMIT_TO_REF: to = local, PRE_COMMIT_FROM_REF: from = "0" } = process.env;
  if (local && remote) return `${local} ${to} ${remote} ${from}\n`;
  if (!process.stdin.isTTY) return readText(process.stdin);
  throw new FieldworkError("USAGE", "The pre-push check reads the pushed refs from git, on stdin.", {
    hint: "In lefthook, set `use_stdin: true`. By hand, run `fieldwork check --range origin/main..HEAD`.",
  });
}
