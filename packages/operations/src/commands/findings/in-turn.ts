import { aroundQuote, asFieldworkError } from "@fieldwork/core";
import { editOf, ownLine } from "@fieldwork/findings/edits";
import type { Choice, Decision, Edit, OpenFinding, Side } from "@fieldwork/findings/finding";
import { openFindings } from "@fieldwork/findings/open";
import { type Settled, settle } from "@fieldwork/findings/settle";
import { inAnyCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import type { Person } from "../../person.ts";
import { lines, red, repositoryPlace } from "../../render/index.ts";
import { renderOpenFinding, renderSettled } from "../../render/open-finding.ts";
import { renderEdit } from "../../render/stale.ts";

const OPTIONS_SHOWN = 20;

/** Shows how a side would read, and takes the person's own line where none is offered or wanted. */
async function editFor(person: Person, { kind }: OpenFinding, side: Side, offer?: Edit): Promise<Decision | undefined> {
  for (let edit = offer; ; edit = undefined) {
    if (!edit) {
      person.tell(`${repositoryPlace(side)} reads:\n${kind === "stale" ? side.text : side.quote}`);
      const text = await person.ask("It should read (Enter alone goes back):", (typed) => typed);
      if (text === "") return undefined;
      edit = kind === "stale" ? editOf(side, `${/^\s*/.exec(side.text)?.[0]}${text}`) : ownLine(side, text);
    }
    person.tell(renderEdit(edit, "  "));
    const answer = await person.choose("Take this? [Y]es, [w]rite my own line, [n]o", "ywn", "y");
    if (answer !== "w") return answer === "y" ? { edit } : undefined;
  }
}

async function picked(person: Person, side: Side, options: NonNullable<Choice["options"]>): Promise<Edit | undefined> {
  person.tell(lines(...options.slice(0, OPTIONS_SHOWN).map(({ label }, at) => `  ${at + 1}. ${label}`)));
  const option = options[Number(await person.ask("Its number (Enter alone for none of these):", (typed) => typed)) - 1];
  const [before, after] = aroundQuote(side);
  return option && editOf(side, before + option.words + after);
}

async function decide(person: Person, finding: OpenFinding): Promise<Decision | "later" | "quit"> {
  const { choices = [], sides } = finding;
  const offered = choices.map(({ key, label }) => `[${key}] ${label}`).join(", ");
  for (;;) {
    const answer = await person.choose(
      `${offered}, [N] Not now, [q] Quit`,
      `${choices.map(({ key }) => key).join("")}nq`,
      "n",
    );
    const choice = choices.find(({ key }) => key === answer);
    if (!choice) return answer === "n" ? "later" : "quit";
    const side = sides[choice.side ?? -1];
    if (!side) return { stands: true };
    // The fix has been shown with the finding.
    if (answer === "f" && choice.offer) return { edit: choice.offer };
    const text = choice.isAnswer && (await person.ask("Your answer (Enter alone goes back):", (typed) => typed));
    const offer = choice.options ? await picked(person, side, choice.options) : choice.offer;
    const decision = choice.isAnswer ? text && { answer: text } : await editFor(person, finding, side, offer);
    if (decision) return decision;
  }
}

/** Asks about each finding, and carries out each decision at once. One that is refused is asked about again. */
export async function settleInTurn(
  person: Person,
  findings: readonly OpenFinding[],
  commit = true,
): Promise<Settled[]> {
  const done: Settled[] = [];
  for (const finding of findings) {
    person.tell(`\n${renderOpenFinding(finding)}`);
    for (let decision = await decide(person, finding); decision !== "later"; decision = await decide(person, finding)) {
      if (decision === "quit") return done;
      const chosen = decision;
      try {
        const { settled } = await inAnyCheckout(person.cwd, (workspace) =>
          settle(workspace, finding, chosen, { commit }),
        );
        person.tell(renderSettled({ ...settled, edit: undefined }));
        done.push(settled);
        break;
      } catch (error) {
        const { message, context } = asFieldworkError(error);
        person.tell(lines(red(message), context.hint));
      }
    }
  }
  return done;
}

/** Offers the verbs for a finding of a run that is being reviewed. False if it was not settled. */
export async function settleNow(person: Person, id: string): Promise<boolean> {
  const { findings } = await inWorkspace(person.cwd, openFindings);
  const finding = findings.find(({ ids }) => ids.includes(id));
  if (!finding) person.tell("It is not open in this branch, so there is nothing to settle.");
  return (await settleInTurn(person, finding ? [finding] : [])).length > 0;
}
