import { fateInWords, firstOf, plural, shellWord, statusInWords, wasCancelled } from "@fieldwork/core";
import { approvalRefusal } from "@fieldwork/policy/proposals/refusal";
import type { Remark, Review, Standing } from "@fieldwork/review/review";
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { renderConduct } from "./conduct.ts";
import { renderFinding } from "./finding.ts";
import { renderFindings } from "./policy.ts";
import { renderConflict, renderProblem, renderRefused } from "./problems.ts";
import { bold, dim, green, lines, paragraphs, red, workspacePlace, wrapped, yellow } from "./terminal.ts";
import { renderTrip } from "./trips.ts";

export interface Section {
  title: string;
  findings: ShownFinding[];
}

const TITLES: Record<ShownFinding["kind"], string> = {
  fix: "Fixes",
  unfixed: "Findings without a fix",
  drift: "Stale lines, marked but not changed",
  tension: "Conflicts",
  question: "Open questions",
  answer: "Answered questions",
  binding: "Links",
  whole: "Wholes",
  type: "Types",
  archetype: "Archetypes",
  topic: "Thoughts",
  thought: "Thoughts",
  break: "Long notes in parts",
  layer: "Layers",
  change: "Other changes",
};

/** A new link is a fix too, but of a line that held. */
export const isStale = ({ kind, author }: ShownFinding): boolean =>
  (kind === "fix" && author !== "linker") || kind === "unfixed";

/** Whether a run is about stale lines alone, as that of `drift --fix` is. */
export const isMending = ({ findings }: Pick<Review, "findings">): boolean =>
  findings.length > 0 && findings.every(isStale);

/** The findings under their headings, in the order in which they deserve attention. */
export function sectionsOf(findings: readonly ShownFinding[]): Section[] {
  const answered = new Set(findings.flatMap(({ kind, evidence }) => (kind === "answer" ? evidence[1]?.id : [])));
  const titleOf = ({ kind, question }: ShownFinding): string =>
    TITLES[question && answered.has(question.id) ? "answer" : kind];
  return [...new Set(Object.values(TITLES))]
    .map((title) => ({ title, findings: findings.filter((finding) => titleOf(finding) === title) }))
    .filter((section) => section.findings.length > 0);
}

export function modelLine({
  model,
  models,
  runtime,
  usage,
}: Pick<Review["run"], "model" | "models" | "runtime" | "usage">): string {
  const named = Object.entries(models)
    .map(([ability, name]) => `${ability}: ${name}`)
    .sort();
  if (named.length === 0) return "none was called, cost $0.00";
  if (model === "lexical") return "lexical (word matching only)";
  const {
    completions,
    completions_cached = 0,
    completions_failed = 0,
    input_tokens = 0,
    output_tokens = 0,
    cost_usd: usd,
  } = usage;
  const work = [
    ...(usage.texts_embedded > 0 ? [`${plural(usage.texts_embedded, "text")} embedded`] : []),
    ...(usage.pairs_judged > 0 ? [`${plural(usage.pairs_judged, "pair")} judged`] : []),
  ];
  if (completions !== undefined)
    work.push(
      `${plural(completions, "reply", "replies")} (${completions_cached} cached)${completions_failed > 0 ? ` and ${completions_failed} that failed` : ""}`,
      `${input_tokens} tokens in and ${output_tokens} out`,
    );
  const cost = usd === null ? "unknown" : usd > 0 && usd < 0.01 ? "under $0.01" : `$${usd.toFixed(2)}`;
  return `${model} (${named.join(", ")}${runtime ? `, on ${runtime}` : ""}); ${[...work, `cost ${cost}`].join(", ")}`;
}

export function durationOf({ started, ended }: { started: string; ended?: string }): string {
  return ended ? `${((Date.parse(ended) - Date.parse(started)) / 1000).toFixed(1)} s` : "still running";
}

export function outdatedLine(outdated: readonly number[]): string {
  return `These findings quote passages that have since been edited away: ${outdated.join(", ")}.`;
}

export function renderDropped(dropped: readonly Remark[]): string {
  return lines(...dropped.map(({ number, summary, reason }) => wrapped(`  ${number}. `, `${summary}: ${reason}`)));
}

/** A finding that is judged already has its fate beside it, and needs no warning. */
const newlyDropped = ({ outlook, fates }: Standing): Remark[] =>
  outlook?.dropped.filter(({ number, reason }) => fates[number]?.reason !== reason) ?? [];

/** What a reviewer should know before accepting, besides what it leaves out. */
export function outlookWarnings({ uncommitted, inherited, outdated, outlook }: Standing): string {
  if (!outlook) return "";
  const { notes, taken, problems, conflicts, unsaved, policies } = outlook;
  const stillTaken = outdated.filter((number) => taken.includes(number));
  const listed = (paths: string[], most = 5): string =>
    firstOf(
      paths.map((file) => workspacePlace({ file })),
      most,
    );
  return paragraphs(
    uncommitted.length > 0 &&
      wrapped(
        "",
        yellow(`The run read uncommitted files: ${listed(uncommitted)}.`) +
          (notes.length > 0
            ? ` Accepting commits those that its findings rest on: ${listed(notes, notes.length)}.`
            : " Accepting commits none of them."),
      ),
    inherited.length > 0 &&
      wrapped(
        "",
        yellow(
          `It starts from commits that this branch lacks. A git merge would bring their changes to ${listed(inherited)}; accept does not.`,
        ),
      ),
    stillTaken.length > 0 && wrapped("", yellow(outdatedLine(stillTaken))),
    conflicts.length > 0 && lines(red("It has merge conflicts with this branch:"), ...conflicts.map(renderConflict)),
    unsaved &&
      lines(
        red("It cannot be accepted while it would overwrite work of yours that git does not have:"),
        ...unsaved.map(({ path, kind }) => `  ${workspacePlace({ file: path })} ${dim(`(${kind})`)}`),
      ),
    problems.length > 0 && lines(red("Merging it into this branch would break:"), ...problems.map(renderProblem)),
    policies && renderFindings(policies.findings),
  );
}

/** How a run's policies come into force, or why they cannot. */
export function approvalLine({ id, outlook }: Standing): string {
  const { files = [], findings = [] } = outlook?.policies ?? {};
  const refusal = approvalRefusal(findings, files);
  if (refusal) return yellow(`Its policies cannot be approved as they are: ${refusal.reason} ${refusal.hint}`);
  return files.length > 0
    ? `  fieldwork policy approve ${id}${dim("   (no policy of an agent's is in force without this)")}`
    : "";
}

/** `flags` are the choices that the plan was made for, as `accept` takes them. */
function renderOutlook(review: Review, flags: string): string {
  const { id, run, findings, fates } = review;
  if (!review.outlook)
    return run.status === "open" && findings.some(({ kind }) => kind === "unfixed")
      ? `  fieldwork reject ${id}${dim("   (keeps the findings without a fix quiet until their lines change)")}`
      : "";
  const { taken, in_part, branch, problems, conflicts, unsaved, policies } = review.outlook;
  const dropped = newlyDropped(review);
  const offered = findings.filter(({ number, commit }) => commit && fates[number]?.state !== "accepted");
  const isTurnedDown = run.status === "rejected" || run.status === "reverted";
  const choosing = !flags && taken.length > 1 && "to leave one out, add --without <its number>";
  const advice = isTurnedDown ? `it was ${run.status}: this takes it after all` : choosing;
  return paragraphs(
    outlookWarnings(review),
    dropped.length > 0 && lines(yellow("Accepting would leave out:"), renderDropped(dropped)),
    in_part.length > 0 && lines(yellow("It would take only a part of:"), renderDropped(in_part)),
    lines(
      taken.length < offered.length &&
        `Accepting takes ${taken.length} of ${plural(offered.length, "finding")} into ${branch ?? "the detached HEAD"}.`,
      !unsaved &&
        taken.length > 0 &&
        conflicts.length + problems.length + (policies?.findings.length ?? 0) === 0 &&
        `It merges cleanly into ${branch ?? "the detached HEAD"}.`,
      approvalLine(review),
      (taken.length > 0 || flags) && `  fieldwork accept ${id}${flags}${advice ? dim(`   (${advice})`) : ""}`,
      findings.some(({ number, kind }) => kind === "tension" && taken.includes(number)) &&
        `  fieldwork settle <number>${dim("   (ends a conflict: says which side is right)")}`,
      findings.some(({ kind, why }) => kind === "binding" && why?.startsWith("Link “")) &&
        `  fieldwork run linker --field ${shellWord(run.field)}${dim("   (then writes the accepted links into the text)")}`,
      !isTurnedDown && !run.here && `  fieldwork reject ${id}`,
    ),
  );
}

export function renderReview(review: Review, flags = ""): string {
  const { run, id, dispatch, summary, findings, fates } = review;
  const judged = (finding: ShownFinding): string => {
    const fate = fates[finding.number];
    const paint = fate?.state === "accepted" ? green : yellow;
    return lines(renderFinding(finding), fate && wrapped("      ", paint(`→ ${fateInWords(fate)}`)));
  };
  const failed = run.dispatches.filter((each) => each.reason && (!dispatch || each.id === dispatch));
  return paragraphs(
    lines(
      `${bold(`${dispatch ? "Dispatch" : "Run"} ${id}`)}${isMending(review) ? "" : ` on ${run.field}`}: ${summary} ${dim(`(${statusInWords(run)}, ${durationOf(run)})`)}`,
      !isMending(review) && Object.keys(run.models).length > 0 && wrapped(dim("Model: "), dim(modelLine(run))),
      ...new Set(failed.map((each) => (wasCancelled(each) ? yellow : red)(`${each.invocable} ${each.reason}`))),
      ...failed.map(renderRefused),
    ),
    renderConduct(run.dispatches.filter((each) => !dispatch || each.id === dispatch)),
    ...review.trips.map(renderTrip),
    ...sectionsOf(findings).map(({ title, findings: listed }) =>
      paragraphs(bold(title), listed.map(judged).join("\n\n")),
    ),
    renderOutlook(review, flags),
  );
}
