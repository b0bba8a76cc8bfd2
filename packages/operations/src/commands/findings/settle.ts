import { FieldworkError } from "@fieldwork/core";
import { decisionOf } from "@fieldwork/findings/decision";
import { findingNamed, placeTyped } from "@fieldwork/findings/lookup";
import { openFindings } from "@fieldwork/findings/open";
import { settle } from "@fieldwork/findings/settle";
import { inAnyCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, flag, Outcome, operation, option, type Person } from "../../operation.ts";
import { renderSettled } from "../../render/open-finding.ts";
import { commit } from "../options.ts";
import { settleInTurn } from "./in-turn.ts";

export default operation({
  example: "settle 3 --keep docs/retention.md",
  details:
    "Name a finding by its id (seven characters are enough), as path:line, or by its number in the last review. With no option, it asks in the terminal. In a conflict, --text replaces one sentence: the one that --keep does not name, or else the one that was found stale. For a question, --text saves your answer as a new note.",
  input: {
    finding: argument("[finding]"),
    keep: option("--keep <file>", "this side is right, so the other is rewritten (file:line if both are in one file)"),
    text: option("--text <line>", "put in this line instead, or answer a question. An empty one removes the line"),
    fix: flag("--fix", "take the fix that was shown", { conflicts: ["keep", "text"] }),
    both: flag("--both", "all stands as it is, and is not reported again", { conflicts: ["keep", "text", "fix"] }),
    commit,
  },
  async run({ finding: name, commit, ...verb }, person: Person) {
    const hasVerb = Object.values(verb).some((value) => value !== undefined);
    if (hasVerb ? name === undefined : !person.canAsk())
      throw new FieldworkError(
        "USAGE",
        `${hasVerb ? "" : "There is no terminal to ask in. "}Name a finding, and add --fix, --text <line>, --keep <file>, or --both to let it stand.`,
        {
          hint: "A finding is its id or file:line in `fieldwork findings`, or its number in the last review.",
        },
      );
    const { findings, keep } = await inWorkspace(person.cwd, async (workspace) => {
      const { findings } = await openFindings(workspace);
      const named = name === undefined ? findings : [await findingNamed(workspace, findings, name, verb.both)];
      return { findings: named, keep: verb.keep && placeTyped(workspace, named, verb.keep) };
    });
    const [finding] = findings;
    if (!hasVerb || !finding) {
      const settled = await settleInTurn(person, findings, commit);
      return new Outcome({ settled }, () => `Settled ${settled.length} of ${findings.length}.`);
    }
    const decision = decisionOf(finding, { ...verb, keep });
    return (await inAnyCheckout(person.cwd, (workspace) => settle(workspace, finding, decision, { commit }))).settled;
  },
  text: renderSettled,
});
