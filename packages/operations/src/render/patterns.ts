import type { Analogue } from "@fieldwork/governance/patterns/drafting";
import { recordInWords } from "@fieldwork/governance/patterns/record";
import type { Creation } from "@fieldwork/patterns/create";
import type { PatternProposal } from "@fieldwork/patterns/graduate";
import type { DueProposal } from "@fieldwork/patterns/history/due";
import type { PatternMatch } from "@fieldwork/patterns/match/finder";
import type { RunResult } from "@fieldwork/runtime/run";
import { renderFindings } from "./policy.ts";
import { afterInit, bold, dim, green, lines, paragraphs, wrapped, yellow } from "./terminal.ts";
import { renderDecision } from "./trips.ts";

export const STARTING = `Start with \`${afterInit("fieldwork pattern import --starter")}\`, or import your own skills.`;

export const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/\s+\S*$/, "")}…` : text;

export function renderMatch(match: PatternMatch): string {
  const { pattern, candidates, near, threshold, forbidden, decision, model } = match;
  const [best] = candidates;
  const entry = ({ name, score, description, why }: PatternMatch["candidates"][number]): string =>
    lines(
      `${name === pattern ? green(bold(name)) : bold(name)} ${dim(`(${score.toFixed(2)}${name === pattern ? `; the threshold is ${threshold}` : ""})`)}`,
      wrapped("  ", shortened(description, 300)),
      wrapped(dim("  Why: "), why),
    );
  const choose = `Choose one of these if it fits${pattern ? " better" : ""}. \`fieldwork pattern show <name>\` prints its steps.`;
  return paragraphs(
    pattern && best
      ? entry(best)
      : `${yellow(near.length > 0 ? "No pattern is a sure fit." : "No pattern fits.")} ${best ? `The best scores ${best.score.toFixed(2)}, and the threshold is ${threshold}.` : `There is none to choose from.${forbidden ? "" : ` ${STARTING}`}`}`,
    forbidden && `The nearest is ${bold(forbidden.pattern)}, which ${forbidden.policy} forbids.`,
    near.length > 0 && lines(choose, ...candidates.filter(({ name }) => near.includes(name)).map(entry)),
    lines(
      decision.factors.length > 0 && renderDecision(decision),
      !pattern && best && model === "lexical" && dim("Only words were compared, so a synonym would have been missed."),
    ),
  );
}

const SOURCES: Record<Analogue["source"], string> = {
  own: "From its own library",
  agent: "From other agents' libraries",
  repository: "From outside",
  web: "From the web",
  domain: "From other domains",
  guideline: "Guidelines given with the request",
};

function renderAnalogues({ analogues, draft }: Creation): string {
  const shown = analogues.filter(({ used }) => used);
  return lines(
    ...Object.entries(SOURCES).map(([source, heading]) => {
      const own = shown.filter((analogue) => analogue.source === source);
      const items = own.map(({ from, why, text }) =>
        lines(
          wrapped("  ", `${bold(from)} ${dim(`(${why})`)}`),
          (draft || source === "guideline") && wrapped("    ", shortened(text.split("\n\n")[0] ?? "", 280)),
        ),
      );
      return own.length > 0 && lines(`${heading}:`, ...items);
    }),
  );
}

export function renderCreation(creation: Creation & RunResult, told: ReadonlySet<string>): string {
  const { pattern, file, description, draft, reasoning, duplicates, notices, run } = creation;
  return paragraphs(
    renderAnalogues(creation),
    lines(...notices.filter((notice) => !told.has(notice)).map(yellow)),
    lines(
      `${draft ? "Drafted" : "Proposed"} ${bold(pattern)} on the branch ${run.branch}.`,
      wrapped("  ", description),
      reasoning && wrapped(dim("  Reasoning: "), reasoning),
      ...duplicates.map(({ name, similarity }) =>
        yellow(`It is a near duplicate of ${name} (${similarity}). Improving that one may be better.`),
      ),
    ),
    draft
      ? lines(
          "No model that writes is set (such as --model claude:haiku), so its steps are yours to write. Until then it matches nothing.",
          `Next: fieldwork accept ${run.id}, then fill in ${file}`,
        )
      : `Next: fieldwork review ${run.id}`,
  );
}

function renderDue({ kind, patterns, group, record }: DueProposal): string {
  const subject = group ? `The group ${group} (${patterns.join(", ")})` : patterns.join(", ");
  return `${subject} is due for ${kind}: ${recordInWords(record)}.`;
}

export function dueNotice(due: readonly DueProposal[]): string | false {
  return (
    due.length > 0 &&
    lines(...due.map((each) => yellow(renderDue(each))), "To propose that: fieldwork pattern evaluate")
  );
}

export function renderProposal({
  kind,
  patterns,
  record,
  run,
  policy,
  statement,
  findings = [],
}: PatternProposal): string {
  const what = kind === "graduation" ? `${bold(policy ?? "")}, from` : "to retire";
  return lines(
    `Proposed ${what} ${patterns.join(", ")}: ${recordInWords(record)}.`,
    statement && wrapped("  ", `“${statement}”`),
    renderFindings(findings),
    `Next: fieldwork ${kind === "graduation" ? "policy approve" : "accept"} ${run.id}, or fieldwork reject ${run.id}`,
  );
}
