import { FieldworkError, plural } from "@fieldwork/core";
import { accept } from "@fieldwork/review/accept";
import { review } from "@fieldwork/review/review";
import { inAnyCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, flag, list, operation, type Person } from "../../operation.ts";
import { dim, lines, outdatedLine, renderDropped, renderFinding, yellow } from "../../render/index.ts";
import { SIDES, settling } from "./sides.ts";

const NAMED = 20;

export default operation({
  example: "accept last",
  input: {
    run: argument("<run>"),
    without: list("--without <findings>", "leave these findings out, by their numbers in the review: 3,7"),
    interactive: flag("-i, --interactive", "keep or drop each finding in turn"),
    attended: flag("--attended", "a person has decided this, though there is no terminal"),
    ...SIDES,
  },
  async run({ run: typed, interactive, attended = process.stdin.isTTY === true, ...options }, person: Person) {
    const flagged = (options.without ?? []).flatMap((list) => list.split(/[,\s]+/)).filter(Boolean);
    const { name, without, shown } = interactive
      ? await pick(person, typed, flagged)
      : { name: typed, without: flagged, shown: undefined };
    return settling(person, options, (settle) =>
      inAnyCheckout(person.cwd, (workspace) => accept(workspace, name, { without, settle, shown, attended })),
    );
  },
  text: ({ id, commit, summary, notes, dropped, outdated = [], unapproved = [] }) =>
    lines(
      commit
        ? `Accepted ${id}: ${summary} ${dim(`(commit ${commit.slice(0, 7)})`)}`
        : `Nothing to merge from ${id}: ${summary}.`,
      notes.length > 0 && `Committed your changes to ${plural(notes.length, "file")}, which the findings rest on:`,
      ...notes.slice(0, NAMED).map((path) => `  ${path}`),
      notes.length > NAMED && `  and ${notes.length - NAMED} more`,
      outdated.length > 0 && yellow(outdatedLine(outdated)),
      unapproved.length > 0 &&
        yellow(`Not in force until you approve it: ${unapproved.join(", ")}\n  fieldwork policy approve ${id}`),
      dropped.length > 0 && `${yellow("Left out:")}\n${renderDropped(dropped)}`,
    ),
});

async function pick(
  person: Person,
  typed: string,
  flagged: string[],
): Promise<{ name: string; without: string[]; shown: string }> {
  if (!person.canAsk())
    throw new FieldworkError("USAGE", "Picking findings needs a terminal.", {
      hint: "Name those to leave out with --without 3,7.",
    });
  const { id, tip, findings } = await inWorkspace(person.cwd, (workspace) => review(workspace, typed));
  const without = [...flagged];
  const gone = new Set(flagged.map(Number));
  for (const finding of findings) {
    // A finding may need a later one, and through that an earlier one.
    for (const lost of gone) for (const { number, needs } of findings) if (needs.includes(lost)) gone.add(number);
    if (gone.has(finding.number)) continue;
    person.tell(`\n${renderFinding(finding)}`);
    const answer = await person.choose(
      `Keep this ${finding.drift && finding.kind !== "fix" ? "finding" : finding.kind}? [Y]es, [n]o, [a]ll the rest, [q]uit`,
      "ynaq",
      "y",
    );
    if (answer === "q") throw new FieldworkError("USAGE", "Stopped. Nothing was changed.");
    if (answer === "a") break;
    if (answer === "n") gone.add(finding.number) && without.push(finding.commit ?? finding.id);
  }
  return { name: id, without, shown: tip };
}
