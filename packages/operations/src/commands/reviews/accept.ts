import { plural } from "@fieldwork/core";
import { accept } from "@fieldwork/review/accept";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import { argument, flag, operation, type Person } from "../../operation.ts";
import { dim, firstFew, lines, outdatedLine, renderDropped, workspacePlace, yellow } from "../../render/index.ts";
import { type Picked, pick } from "./pick.ts";
import { CHOICES, leftOutBy, SIDES, settling } from "./sides.ts";

const NAMED = 20;

export default operation({
  example: "accept last",
  details:
    "Nothing changes unless the result is valid and overwrites no unsaved work. Findings follow notes that have moved since the run. Accepting again takes what could not be applied before, and commits added to the run's branch since. The merge is signed if you sign commits, but the run's own commits are not.",
  input: {
    run: argument("<run>"),
    without: CHOICES.without,
    interactive: flag("-i, --interactive", "keep or drop each finding in turn"),
    attended: flag("--attended", "a person has decided this, though there is no terminal"),
    ...SIDES,
  },
  async run({ run: typed, interactive, attended = process.stdin.isTTY === true, ...options }, person: Person) {
    let picked: Picked | undefined;
    return settling(person, options, async (settle) => {
      const without = leftOutBy(options);
      // A second attempt follows the choice of a side, which the person has just made, and which changes the plan.
      if (picked) picked.agreed = undefined;
      else if (interactive) picked = await pick(person, typed, without, settle);
      const { id, ...choices } = picked ?? { id: typed, without };
      return inAnyCheckout(person.cwd, (workspace) => accept(workspace, id, { ...choices, settle, attended }));
    });
  },
  text: ({ id, commit, summary, notes, dropped, in_part = [], outdated = [], unapproved = [] }) =>
    lines(
      commit
        ? `Accepted ${id}: ${summary} ${dim(`(commit ${commit.slice(0, 7)})`)}`
        : `Nothing to merge from ${id}: ${summary}.`,
      notes.length > 0 && `Committed your changes to ${plural(notes.length, "file")}, which the findings rest on:`,
      ...firstFew(notes, NAMED, (file) => `  ${workspacePlace({ file })}`),
      outdated.length > 0 && yellow(outdatedLine(outdated)),
      unapproved.length > 0 &&
        yellow(`Not in force until you approve it: ${unapproved.join(", ")}\n  fieldwork policy approve ${id}`),
      in_part.length > 0 && `${yellow("Taken in part:")}\n${renderDropped(in_part)}`,
      dropped.length > 0 && `${yellow("Left out:")}\n${renderDropped(dropped)}`,
      commit && dim("`fieldwork prune` clears away the branches of finished runs."),
    ),
});
