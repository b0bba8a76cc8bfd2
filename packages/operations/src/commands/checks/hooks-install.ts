import { type Installed, installHooks } from "@fieldwork/workspace/hooks/install";
import { flag, operation, type Person } from "../../operation.ts";
import { cyan, lines, paragraphs, repositoryPlace, table, yellow } from "../../render/index.ts";

export default operation({
  details:
    "This installs pre-commit, pre-merge-commit and pre-push for all worktrees of the clone, and is safe to repeat. The hooks hold the full paths of Node and Fieldwork, so repeat it if either moves. Put your own steps in .git/hooks-before-fieldwork/, not in these hooks. The pre-commit tool passes on only one ref of a push, so only that one is checked.",
  input: {
    block: flag("--block", "in this clone, stop a commit that makes a document untrue"),
    noBlock: flag("--no-block", "in this clone, only warn of it, whatever fieldwork.yaml says"),
  },
  run: ({ block }, { cwd, launcher }: Person) => installHooks(cwd, launcher, block),
  text: render,
});

function render({ hooks, manual, set_aside, blocks, awaits_husky }: Installed): string {
  const rows = hooks
    .filter(({ state }) => state === "installed")
    .map(({ hook, detail, kept }) => [
      cyan(hook),
      `installed${kept ? `; your own hook runs first, from ${kept}` : detail ? ` (${detail})` : ""}`,
    ]);
  const add = manual?.add ?? [];
  const files = [...new Set(add.map(({ file }) => file))].map((name) =>
    lines(
      `Add to ${cyan(repositoryPlace({ file: name }))}:`,
      ...add.filter(({ file }) => file === name).map((each) => each.lines.replace(/^/gm, "  ")),
    ),
  );
  return paragraphs(
    table(rows),
    manual && `The hooks here belong to ${manual.manager}, so they were left as they are.`,
    ...files,
    awaits_husky &&
      lines(
        yellow("This project uses husky, which switches these hooks off once it is set up in this clone."),
        `To keep the check, add to ${cyan(repositoryPlace({ file: ".husky/pre-commit" }))}:`,
        "  fieldwork hooks run pre-commit",
        "Once husky is set up, repeat this command to get the lines for the other hooks.",
      ),
    manual?.afterwards,
    blocks
      ? "A commit that makes a document untrue is stopped. To only be warned: fieldwork hooks install --no-block"
      : "A commit that makes a document untrue gets a warning. To stop it instead: fieldwork hooks install --block",
    lines(...set_aside.map((file) => `Saved ${file}, which no longer runs.`)),
  );
}
