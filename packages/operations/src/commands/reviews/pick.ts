import { FieldworkError, inWords } from "@fieldwork/core";
import { replan, review, type Standing } from "@fieldwork/review/review";
import { SETTLED_KINDS } from "@fieldwork/review/selection";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Person } from "../../operation.ts";
import { renderDropped, renderFinding, yellow } from "../../render/index.ts";
import type { Winners } from "./sides.ts";

export interface Picked {
  id: string;
  without: string[];
  shown: string;
  agreed?: string;
}

/** For the kinds where "keep" would promise an edit that a yes does not make. */
const QUESTIONS: Record<string, string> = {
  drift: "Mark this line as stale, without changing it?",
  tension: "Mark this conflict, without changing the text?",
  unfixed: "Keep this finding open? It has no fix.",
};

/** Asks about each finding that the plan would take. It plans again after each no or settling, and says what goes with that. */
export async function pick(person: Person, typed: string, flagged: string[], settle: Winners): Promise<Picked> {
  if (!person.canAsk())
    throw new FieldworkError("USAGE", "Picking findings needs a terminal.", {
      hint: "Name those to leave out with --without 3,7.",
    });
  const without = [...flagged];
  const choices = { without, settle, model: person.model };
  const { findings, ...first } = await inWorkspace(person.cwd, (workspace) => review(workspace, typed, choices));
  const gone = new Set<number>();
  const told = (standing: Standing): Standing => {
    const news = standing.outlook?.dropped.filter(({ number }) => !gone.has(number)) ?? [];
    if (news.length > 0) person.tell(`${yellow("Will be left out:")}\n${renderDropped(news)}`);
    for (const { number } of news) gone.add(number);
    return standing;
  };
  let [standing, hasSettled] = [told(first), false];
  for (const finding of findings) {
    const { number, kind, commit } = finding;
    if (commit ? !standing.outlook?.taken.includes(number) : gone.has(number)) continue;
    person.tell(`\n${renderFinding(finding)}`);
    const canSettle = kind !== "fix" && SETTLED_KINDS.includes(kind);
    let answer: string;
    do
      answer = await person.choose(
        `${QUESTIONS[kind] ?? `Keep this ${inWords(kind)}?`} [Y]es, [n]o, ${canSettle ? "[s]ettle it now, " : ""}[a]ll the rest, [q]uit`,
        canSettle ? "ynsaq" : "ynaq",
        "y",
      );
    while (answer === "s" && !(await (await import("../findings/in-turn.ts")).settleNow(person, finding.id)));
    hasSettled ||= answer === "s";
    if (answer === "q") throw new FieldworkError("USAGE", `Stopped. Nothing ${hasSettled ? "else " : ""}was changed.`);
    if (answer === "a") break;
    if (answer === "y") continue;
    gone.add(number);
    if (answer === "n") without.push(commit ?? finding.id);
    standing = told(await inWorkspace(person.cwd, (workspace) => replan(workspace, first.id, choices)));
  }
  return { id: first.id, without, shown: first.tip, agreed: standing.outlook?.key };
}
