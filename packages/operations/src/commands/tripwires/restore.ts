import { type Restored, restore } from "@fieldwork/safety/live/restore";
import { argument, flag, operation } from "../../operation.ts";
import { lines, paragraphs, repositoryPlace, yellow } from "../../render/index.ts";

const rowOf = ({ kind, name, change }: Restored["restored"][number]): string =>
  `  ${change}: ${kind === "ref" ? name : repositoryPlace({ file: name })}`;

export default operation({
  example: "restore last --dry-run",
  details:
    "Name files, folders or branches to undo only those. Anything that has changed again since the run is left alone unless you name it. If Fieldwork was killed during the run, this lists every change since the run began and undoes only those that you name.",
  input: {
    run: argument("<run>"),
    name: argument("[name...]"),
    dryRun: flag("-n, --dry-run", "only say what would be undone"),
  },
  run: ({ run, name, dryRun = false }, { cwd }) => restore(cwd, run, name, dryRun),
  text(result, { dryRun }) {
    const { restored, left, new_refs, undo } = result;
    return paragraphs(
      restored.length + left.length === 0 && `There is nothing to undo for ${result.run}.`,
      restored.length > 0 && lines(dryRun ? "Would undo:" : "Undid:", ...restored.map(rowOf)),
      left.length > 0 && lines(yellow("Left as it is:"), ...left.map((each) => `${rowOf(each)}. ${each.reason}`)),
      new_refs.length > 0 &&
        lines(
          yellow("New since the run began, and left because they may be yours:"),
          ...new_refs.map((name) => `  ${name}`),
          "Remove any that you do not want with `git branch -D`, `git tag -d` or `git stash drop`.",
        ),
      undo && `What this replaced is kept: \`fieldwork restore ${undo}\` brings it back.`,
    );
  },
  failed: ({ left }) => left.length > 0,
});
