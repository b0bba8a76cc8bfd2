import { type DriftFinding, type DriftReport, oneLine, placeOf, plural } from "@fieldwork/core";
import { commonEnds } from "./stale.ts";
import { bold, cyan, dim, firstFew, green, lines, paragraphs, red, repositoryPlace, yellow } from "./terminal.ts";

/** Characters shown on each side of the stale words. */
const MARGIN = 45;
const QUOTE_CHARS = 400;
const UNREAD_SHOWN = 6;

/** The part of a line around these offsets, cut between words. */
function excerpt(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, start).trimStart(), text.slice(end).trimEnd()];
  const lead = before.length > MARGIN ? `…${before.slice(-MARGIN).replace(/^\S*\s/, "")}` : before;
  const rest = after.length > MARGIN ? `${after.slice(0, MARGIN).replace(/\s\S*$/, "")}…` : after;
  return lead + text.slice(start, end) + rest;
}

function renderLine({ text, column, quote, fix }: DriftFinding): string {
  if (!fix) return `    ${excerpt(text, column - 1, column - 1 + quote.length)}`;
  const { head, tail } = commonEnds(text, fix.text);
  return lines(
    red(`  - ${excerpt(text, head, text.length - tail)}`),
    green(`  + ${excerpt(fix.text, head, fix.text.length - tail)}`),
  );
}

/** Findings on one line share its fix, which only the first of `all` shows. */
export function renderDriftFinding(finding: DriftFinding, at = 0, all: readonly DriftFinding[] = []): string {
  const { file, line, why, since, evidence, fix } = finding;
  const previous = all[at - 1];
  const isRepeat = fix && previous?.file === file && previous.line === line && previous.fix?.text === fix.text;
  // A link often has its path twice: as its words and as its address.
  if (isRepeat && previous.why === why) return "";
  const shown = isRepeat ? dim("    The fix above mends this too.") : renderLine(finding);
  if (finding.kind === "conflict")
    return lines(
      `${cyan(repositoryPlace(finding))}  ${why}`,
      fix ? shown : `    ${oneLine(evidence[1]?.quote ?? "", QUOTE_CHARS)}`,
      ...evidence
        .toSpliced(1, 1)
        .map((other) => dim(`    ${repositoryPlace(other)}: ${oneLine(other.quote ?? "", QUOTE_CHARS)}`)),
    );
  const proofs = evidence.flatMap((each) =>
    each.quote ? `${repositoryPlace(each)}: ${excerpt(each.quote, 0, Math.min(MARGIN, each.quote.length))}` : [],
  );
  const proof = [since && `since ${since.slice(0, 8)}`, ...proofs].filter(Boolean).join(", ");
  return lines(`${cyan(repositoryPlace(finding))}  ${why}`, shown, proof && dim(`    ${proof}`));
}

export const renderUnread = (unread: readonly string[]): string =>
  lines(...firstFew(unread, UNREAD_SHOWN, (each) => yellow(each), "which --json lists"));

export function renderSummary({ findings, read, passedOver, unread, quiet }: DriftReport): string {
  const fixes = findings.filter(({ fix }) => fix).length;
  const places = new Set(findings.map(placeOf)).size;
  const scope = `${plural(read.documents, "document")}${read.commits > 0 ? ` and ${plural(read.commits, "commit")}` : ""}`;
  const skipped = passedOver.flatMap(({ files }) => files).length;
  return lines(
    findings.length > 0
      ? bold(
          `${plural(findings.length, "finding")}${places < findings.length ? ` on ${plural(places, "line")}` : ""}, ${fixes} with a fix. Read ${scope}.`,
        )
      : `Nothing stale found. Read ${scope}.`,
    quiet > 0 && dim(`Left out ${plural(quiet, "finding")} that you rejected or silenced.`),
    skipped > 0 &&
      dim(`Skipped ${plural(skipped, "document")} on purpose, such as ${passedOver[0]?.why}. --json lists them.`),
    renderUnread(unread),
  );
}

export const WITHOUT_FIX = "Edit those lines, or go through them with `fieldwork settle`.";

export function renderDrift(report: DriftReport, staged = false): string {
  const next = staged ? "Add --apply to stage the fixes." : "Add --fix to get the fixes on a new branch.";
  const hasFix = report.findings.some(({ fix }) => fix);
  return paragraphs(
    ...report.findings.map(renderDriftFinding),
    lines(renderSummary(report), hasFix ? next : report.findings.length > 0 && WITHOUT_FIX),
  );
}
