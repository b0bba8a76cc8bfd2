import { groupBy, oneLine, placeOf } from "@fieldwork/core";
import type { ShownDrift } from "@fieldwork/review/fixes";
import { cyan, dim, green, lines, red, wrapped, yellow } from "./terminal.ts";

/** Characters shown on each side of what a fix changes. */
const MARGIN = 120;

/** Evidence that only names the finding's own file tells a reader nothing. */
export const proved = (finding: ShownDrift): ShownDrift => ({
  ...finding,
  evidence: finding.evidence.filter(({ file, line }) => file !== finding.file || line !== undefined),
});

/** Findings on one line share its fix, which is shown once. */
export function byLine(findings: readonly ShownDrift[]): ShownDrift[][] {
  const groups = groupBy(findings, (finding) => finding.line);
  return [...groups.values()];
}

/** How many characters two lines have in common at their start and, of the rest, at their end. */
export function commonEnds(line: string, other: string): { head: number; tail: number } {
  let [head, tail] = [0, 0];
  const most = Math.min(line.length, other.length);
  while (head < most && line[head] === other[head]) head++;
  while (head + tail < most && line.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return { head, tail };
}

/** A line with all that differs from `other`, and not much more: it may be a whole paragraph. */
export function aroundChange(line: string, other: string): string {
  const { head, tail } = commonEnds(line, other);
  const part = line.slice(Math.max(head - MARGIN, 0), line.length - tail + MARGIN).toWellFormed();
  return `${head > MARGIN ? "…" : ""}${part.replace(/[\r\n]/g, " ")}${tail > MARGIN ? "…" : ""}`;
}

export const sameFix = (number: number): string => `The fix shown with finding ${number} mends this too.`;

/** Each line's place, its diff or its stale words, and why they no longer hold. */
export function renderStale(findings: readonly ShownDrift[], indent: string, sameFixAs?: number): string {
  const renderLine = (shared: ShownDrift[]): string[] => {
    const [first] = shared;
    if (!first) return [];
    const { text, fix } = first;
    return [
      indent + cyan(placeOf(first)),
      ...(sameFixAs
        ? [indent + dim(sameFix(sameFixAs))]
        : fix
          ? [indent + red(`- ${aroundChange(text, fix.text)}`), indent + green(`+ ${aroundChange(fix.text, text)}`)]
          : [`${indent}  ${aroundChange(text, text.replace(first.quote, "")).trim()}`]),
      ...shared
        .map(proved)
        .flatMap(({ quote, why, since, cause, evidence }) => [
          wrapped(indent, why.includes(quote) ? why : `${yellow(`“${oneLine(quote, 120)}”`)}: ${why}`),
          since
            ? `${indent}  ${dim(`since ${since.slice(0, 8)}${cause ? ` (${cause.date}) ${oneLine(cause.subject, 72)}` : ""}`)}`
            : "",
          ...evidence.map(
            (each) =>
              `${indent}  ${dim(`evidence ${placeOf(each)}${each.quote ? `: ${oneLine(each.quote, 100)}` : ""}`)}`,
          ),
        ]),
    ];
  };
  return lines(...byLine(findings).flatMap(renderLine));
}
