import { firstOf } from "@fieldwork/core";
import { countOf } from "@fieldwork/core/diff/file-edit";
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { renderEvidence } from "./chunks.ts";
import { placementLines } from "./diff.ts";
import { editRows } from "./edits.ts";
import { renderStale } from "./stale.ts";
import { bold, dim, lines, wrapped } from "./terminal.ts";

/** A question's own file and its text quoted back tell a reviewer nothing, and nor do the files that an edit names. */
export function evidenceOf({ kind, evidence }: ShownFinding): ShownFinding["evidence"] {
  if (kind === "drift") return [];
  if (kind === "change") return evidence.filter(({ quote }) => quote);
  return kind === "question" ? evidence.slice(1) : kind === "answer" ? evidence.slice(0, 1) : evidence;
}

export function headlineOf({ kind, question, why, summary, evidence }: ShownFinding): string {
  if (kind === "fix") return summary;
  if (kind === "answer") return `Answers “${evidence[1]?.quote ?? evidence[1]?.id}”`;
  return question?.text || (kind === "change" ? summary : (why ?? summary));
}

export function renderFinding(finding: ShownFinding): string {
  const { number, kind, why, score, edits, placements, author } = finding;
  const indent = "      ";
  const lead = bold(`${String(number).padStart(4)}. `);
  if (finding.drift) return lead + renderStale(finding.drift, indent, finding.same_fix_as).trimStart();
  const origin = dim(`(${author}${score === undefined ? "" : `, ${score.toFixed(2)}`})`);
  const changes = [
    ...(edits ? [dim(countOf(edits)), ...edits.flatMap(editRows).map(({ text }) => text)] : []),
    ...(placements ? placementLines(placements) : []),
  ];
  return lines(
    wrapped(lead, `${headlineOf(finding)} ${origin}`),
    (kind === "question" || kind === "answer") && why && wrapped(indent, why),
    renderEvidence(evidenceOf(finding), indent),
    changes.map((change) => change.replace(/^/gm, indent)).join("\n"),
    kind === "change" &&
      finding.needs.length > 0 &&
      `${indent}${dim(`only with ${firstOf(finding.needs.map(String), 8)}`)}`,
  );
}
