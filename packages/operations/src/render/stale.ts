import { groupBy, oneLine } from "@fieldwork/core";
import type { Edit } from "@fieldwork/findings/finding";
import type { ShownDrift } from "@fieldwork/review/fixes";
import { cyan, dim, green, lines, red, repositoryPlace, wrapped, yellow } from "./terminal.ts";

/** Characters shown on each side of what a fix changes. */
const MARGIN = 120;

/** Evidence that only names the finding's own file, or one that its reason names, tells a reader nothing. */
export const proved = (finding: ShownDrift): ShownDrift => ({
  ...finding,
  evidence: finding.evidence.filter(
    ({ file, line, quote }) => line !== undefined || (file !== finding.file && (quote || !finding.why.includes(file))),
  ),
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

export const aroundQuoted = ({ text, quote }: { text: string; quote: string }): string =>
  aroundChange(text, text.replace(quote, "")).trim();

export function renderEdit({ from, to }: Pick<Edit, "from" | "to">, indent: string): string {
  const isOneLine = to !== null && !`${from}${to}`.includes("\n");
  const [old, now] = isOneLine
    ? [[aroundChange(from, to)], [aroundChange(to, from)]]
    : [from.split("\n"), to?.split("\n") ?? []];
  return lines(...old.map((line) => indent + red(`- ${line}`)), ...now.map((line) => indent + green(`+ ${line}`)));
}

export const sameFix = (number: number): string => `The fix shown with finding ${number} mends this too.`;

/** Each line's place, its diff or its stale words, and why they no longer hold. */
export function renderStale(findings: readonly ShownDrift[], indent: string, sameFixAs?: number): string {
  const renderLine = (shared: ShownDrift[]): string[] => {
    const [first] = shared;
    if (!first) return [];
    const { text, fix } = first;
    return [
      indent + cyan(repositoryPlace(first)),
      sameFixAs
        ? indent + dim(sameFix(sameFixAs))
        : fix
          ? renderEdit({ from: text, to: fix.text }, indent)
          : `${indent}  ${aroundQuoted(first)}`,
      ...shared
        .map(proved)
        .flatMap(({ quote, why, since, cause, evidence }) => [
          wrapped(indent, why.includes(quote) ? why : `${yellow(`“${oneLine(quote, 120)}”`)}: ${why}`),
          since
            ? `${indent}  ${dim(`since ${since.slice(0, 8)}${cause ? ` (${cause.date}) ${oneLine(cause.subject, 72)}` : ""}`)}`
            : "",
          ...evidence.map(
            (each) =>
              `${indent}  ${dim(`evidence ${repositoryPlace(each)}${each.quote ? `: ${oneLine(each.quote, 100)}` : ""}`)}`,
          ),
        ]),
    ];
  };
  return lines(...byLine(findings).flatMap(renderLine));
}
