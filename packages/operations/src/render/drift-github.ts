import { type DriftFinding, type DriftReport, placeOf, plural } from "@fieldwork/core";

import { lines } from "./terminal.ts";

/** A line break ends a command, and in a property so do a comma and colons. The runner decodes exactly these. */
const asMessage = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const asProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

function annotation(finding: DriftFinding): string {
  const { kind, file, line, quote, why, since, evidence, fix } = finding;
  const col = finding.column;
  const properties = { file, line, col, endColumn: col + quote.length - 1, title: `Stale ${kind}` };
  const message = lines(
    why,
    since && `Since ${since.slice(0, 8)}.`,
    ...evidence.map((each) => each.quote && `${placeOf(each)}: ${each.quote}`),
    fix && `It should read: ${fix.text.trim()}`,
  );
  const written = Object.entries(properties).map(([name, value]) => `${name}=${asProperty(String(value))}`);
  return `::warning ${written.join(",")}::${asMessage(message)}`;
}

/**
 * Workflow commands for GitHub Actions. The repository's text appears only inside commands: in any other line the
 * runner obeys `##[`, wherever it stands.
 */
export function renderForGitHub({ findings, read, unread }: DriftReport): string {
  return lines(
    ...findings.map(annotation),
    ...unread.map((each) => `::notice::${asMessage(each)}`),
    `${plural(findings.length, "finding")} in ${plural(read.documents, "document")}.`,
  );
}
