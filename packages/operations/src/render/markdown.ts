import { inert, inWords, oneLine, placeOf, plural, ticksFor } from "@fieldwork/core";
import { countOf, type FileEdit } from "@fieldwork/core/diff/file-edit";
import type { ShownDrift } from "@fieldwork/review/fixes";
import type { Review } from "@fieldwork/review/review";
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { QUOTE_LENGTH } from "./chunks.ts";
import { renderConduct } from "./conduct.ts";
import { placementLines } from "./diff.ts";
import { editRows } from "./edits.ts";
import { evidenceOf, headlineOf } from "./finding.ts";
import { renderFindings } from "./policy.ts";
import { renderConflict, renderProblem, renderRefused } from "./problems.ts";
import { durationOf, isMending, isStale, modelLine, outdatedLine, sectionsOf } from "./review.ts";
import { aroundChange, byLine, proved, sameFix } from "./stale.ts";
import { lines, paragraphs, unstyled } from "./terminal.ts";

/** GitHub takes 65,536 characters in the body of a pull request. */
const BUDGET = 55_000;
/** What a long edit may take at least, and must leave for each finding after it. */
const EDIT_SHARE = 2000;
const GRAPH_EDGES = 12;

/** Users' text as plain text: it cannot add markup, load an image, mention a person or close an issue. */
function text(raw: string, length = 600): string {
  return inert(oneLine(raw, length))
    .replace(/[\\`*_[\]<>|~!&$]/g, "\\$&")
    .replace(/(?:[@#]|:(?=\/\/)|(?<=\bwww)\.|(?<=\bGH)-)(?!\u2060)/gi, "$&\u2060")
    .replace(/^(?=[-+=#/]|\d+[.)])/, "\u2060");
}

/** Code acts on nothing in a request, but a squash may make the request's body a commit message. */
function code(raw: string): string {
  const line = inert(oneLine(raw, 300));
  const ticks = ticksFor(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function block(content: string, limit = 4000, language = ""): string {
  const shown = inert(
    unstyled(
      content.length > limit
        ? `${content.slice(0, limit)}\n… and ${plural(content.length - limit, "more character")}`
        : content,
    ),
  );
  return `${ticksFor(shown, 3)}${language}\n${shown}\n${ticksFor(shown, 3)}`;
}

/** Findings that share a line, with its diff if they have a fix. A git host links the commit's id by itself. */
function renderLine(shared: readonly ShownDrift[], at: number, { number, same_fix_as }: ShownFinding): string {
  const [{ file, line, text: written, fix } = { file: "", line: 0, text: "" }] = shared;
  const reasons = shared
    .map(proved)
    .flatMap(({ quote, why, since, cause, evidence }) => [
      `- ${why.includes(quote) ? "" : `${code(quote)}: `}${text(why)}`,
      since &&
        `  - Out of date since ${since.slice(0, 12)}${cause ? ` (${cause.date}, “${text(cause.subject, 120)}”)` : ""}`,
      ...evidence.map((each) => `  - Evidence: ${code(placeOf(each))}${each.quote ? `: ${code(each.quote)}` : ""}`),
    ]);
  const shown = fix
    ? `- ${aroundChange(written, fix.text)}\n+ ${aroundChange(fix.text, written)}`
    : oneLine(written, 600);
  return paragraphs(
    `${at === 0 ? `**${number}.** ` : ""}${code(placeOf({ file, line }))}`,
    same_fix_as ? sameFix(same_fix_as) : block(shown, undefined, fix ? "diff" : ""),
    lines(...reasons),
  );
}

/** The hunks that fit into `room` characters, and what is missing if not all do. */
function renderEdits(files: readonly FileEdit[], commit: string, room: number): string {
  const rows = files.flatMap((file) => editRows(file).map((row) => ({ ...row, file })));
  let length = 0;
  const end = rows.findIndex((row) => {
    length += block(row.text, Infinity).length - block("").length + 1;
    return length > room;
  });
  const [shown, rest] = end < 0 ? [rows, []] : [rows.slice(0, end), rows.slice(end)];
  const [first] = rest;
  const next = rest.find(({ line, file }) => line && file === first?.file)?.line;
  const more = new Set(rest.map(({ file }) => file)).size - 1;
  const changes = files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  const missing = changes - shown.filter(({ line }) => line && line.op !== "keep").length;
  return paragraphs(
    `${countOf(files)}:`,
    block(shown.map((row) => row.text).join("\n"), Infinity, "diff"),
    first &&
      `**Not shown here, for lack of room:** ${code(first.file.path)}${next ? ` from line ${next.after ?? next.before} on` : ""}${more > 0 ? ` and ${plural(more, "more file")}` : ""}, with ${plural(missing, "changed line")}. See ${code(`git show ${commit.slice(0, 12)}`)}.`,
  );
}

function renderFinding(finding: ShownFinding, room: number): string {
  if (finding.drift) return paragraphs(...byLine(finding.drift).map((each, at) => renderLine(each, at, finding)));
  const { number, kind, why, score, edits, placements, commit = "", author } = finding;
  const placed = placements ? placementLines(placements) : [];
  return paragraphs(
    `**${number}.** ${text(headlineOf(finding))} <sub>${text(author)}${score === undefined ? "" : `, ${score.toFixed(2)}`}</sub>`,
    (kind === "question" || kind === "answer") && why && text(why),
    lines(
      ...evidenceOf(finding).map(
        ({ id, file = id, line, quote, as }) =>
          `- ${code(placeOf({ file, line }))}${as ? ` (${text(as)})` : ""}${quote ? `: “${text(quote, QUOTE_LENGTH)}”` : ""}`,
      ),
    ),
    edits && renderEdits(edits, commit, room),
    placed.length > 0 && block(placed.join("\n")),
  );
}

/** The first findings that join two chunks, as a graph small enough to take in at a glance. */
function renderGraph(findings: readonly ShownFinding[]): string {
  const ofKinds = (least: number, ...kinds: string[]): ShownFinding[] =>
    findings.filter(
      ({ kind, evidence, diff }) => kinds.includes(kind) && evidence.length >= least && !diff?.chunks.renamed.length,
    );
  const pairs = [...ofKinds(2, "tension", "binding"), ...ofKinds(2, "change").filter(({ evidence }) => !evidence[2])];
  const edges = (pairs.length > 0 ? pairs : ofKinds(1, "question", "answer", "change")).slice(0, GRAPH_EDGES);
  const ids = [...new Set(edges.flatMap(({ evidence }) => evidence.slice(0, 2).map(({ id }) => id)))];
  const label = (id: string): string =>
    inert(oneLine(id.slice(id.indexOf("/") + 1), 40))
      .replace(/[^\p{L}\p{N} ./…\u2060-]/gu, (character) => `#${character.codePointAt(0)};`)
      // After a word such as "fix", an escaped character would read as the number of an issue.
      .replaceAll(" #", " \u2060#");
  const edge = ({ number, kind, evidence: [a, b] }: ShownFinding): string | undefined =>
    a &&
    b &&
    `  n${ids.indexOf(a.id)} ${kind === "tension" ? `x== "conflict ${number}" ==x` : `-- "${number}" ---`} n${ids.indexOf(b.id)}`;
  return ids.length === 0
    ? ""
    : lines("```mermaid", "graph LR", ...ids.map((id, at) => `  n${at}["${label(id)}"]`), ...edges.map(edge), "```");
}

function renderOutlook(review: Review): string {
  const { outlook, uncommitted, inherited, outdated } = review;
  const { problems = [], conflicts = [], dropped = [] } = outlook ?? {};
  const findings = outlook?.policies?.findings ?? [];
  return paragraphs(
    uncommitted.length > 0 &&
      paragraphs(
        `**It also carries ${plural(uncommitted.length, "file")} that had not been committed when the run began:**`,
        block(uncommitted.join("\n")),
      ),
    inherited.length > 0 &&
      paragraphs(
        `**It also carries earlier commits, which change ${plural(inherited.length, "file")}:**`,
        block(inherited.join("\n")),
      ),
    outdated.length > 0 && outdatedLine(outdated),
    conflicts.length > 0 &&
      paragraphs(
        "**It has merge conflicts with the current branch:**",
        block(conflicts.map(renderConflict).join("\n")),
      ),
    problems.length > 0 && paragraphs("**Merging it would break:**", block(problems.map(renderProblem).join("\n"))),
    findings.length > 0 && paragraphs("**Its policies have findings:**", block(renderFindings(findings))),
    // A request for fixes is merged on the host, where the edits in one checkout mean nothing.
    dropped.length > 0 &&
      !isMending(review) &&
      paragraphs(
        "**Accepting it would drop:**",
        block(dropped.map(({ number, reason }) => `${number}: ${reason}`).join("\n")),
      ),
    outlook &&
      !isMending(review) &&
      problems.length + conflicts.length + findings.length === 0 &&
      "Merging it would break nothing in the current branch.",
  );
}

/** A request for fixes is read by people who know nothing of runs and fields. */
export function titleOf(review: Review): string {
  const { run, summary, findings } = review;
  if (!isMending(review)) return inert(`Fieldwork on ${oneLine(run.field, 80)}: ${summary}`);
  const fixes = findings.filter(({ kind }) => kind === "fix");
  const files = [...new Set(fixes.flatMap(({ drift = [] }) => drift.map(({ file }) => file)))];
  if (fixes.length === 0) return `${plural(findings.length, "finding")} in the docs`;
  const where = files.length > 1 ? plural(files.length, "document") : files.join();
  return inert(
    oneLine((fixes.length === 1 && fixes[0]?.summary) || `Update ${fixes.length} outdated lines in ${where}`, 200),
  );
}

const MENDING: Partial<Record<ShownFinding["kind"], string>> = {
  fix: "These lines no longer match the rest of the repository. Each commit changes one line, and the evidence for it is below.",
  unfixed: "These lines look out of date, but it is not certain what they should say. They are not changed here.",
};

export function renderMarkdown(review: Review): string {
  const { run, id, dispatch, findings } = review;
  const rows = run.dispatches
    .filter((each) => !dispatch || each.id === dispatch)
    .map(
      (each) =>
        `| ${text(each.invocable)} | ${code(each.id)} | ${inWords(each.status)}${each.reason ? `: ${text(each.reason)}` : ""} | ${each.commits} |`,
    );
  const account = [
    `${dispatch ? "Dispatch" : "Run"} ${code(id)}, ${run.status}, ${durationOf(run)}. Model: ${text(modelLine(run))}.`,
    lines("| Program | Id | Status | Commits |", "|---|---|---|---|", ...rows),
  ];
  const parts = [
    `## ${text(titleOf(review))}`,
    ...(isMending(review) && run.outcome === "completed" ? [] : account),
    ...run.dispatches.map((each) => each.refused && block(renderRefused(each))),
    renderConduct(run.dispatches) && block(renderConduct(run.dispatches)),
    renderOutlook(review),
    renderGraph(findings),
  ];
  let [length, shown] = [parts.join("\n\n").length, 0];
  const sections = sectionsOf(findings);
  for (const { title, findings: listed } of sections) {
    for (const [at, finding] of listed.entries()) {
      if (length > BUDGET) break;
      const part = paragraphs(
        at === 0 && `### ${title}`,
        at === 0 && isStale(finding) && MENDING[finding.kind],
        renderFinding(finding, Math.max(BUDGET - length - EDIT_SHARE * (findings.length - shown - 1), EDIT_SHARE)),
      );
      parts.push(part);
      length += part.length + 2;
      shown++;
    }
  }
  const next = sections.flatMap((section) => section.findings)[shown];
  return paragraphs(
    ...parts,
    next &&
      `${plural(findings.length - shown, "more finding")} did not fit, from number ${next.number} on. ${code(`fieldwork review ${id}`)} shows them all.`,
    isMending(review) &&
      `<sub>Found by ${code("fieldwork drift")}, which checks documents against the code and its git history. Run ${id}.</sub>`,
  );
}
