import { oneLine, placeOf } from "@fieldwork/core";
import type { Edit, OpenFinding } from "@fieldwork/findings/finding";
import type { Settled } from "@fieldwork/findings/settle";
import { QUOTE_LENGTH } from "./chunks.ts";
import { aroundChange } from "./stale.ts";
import { bold, cyan, dim, green, lines, red, wrapped, yellow } from "./terminal.ts";

export function renderEdit({ from, to }: Edit, indent: string): string {
  const isOneLine = to !== null && !`${from}${to}`.includes("\n");
  const [old, now] = isOneLine
    ? [[aroundChange(from, to)], [aroundChange(to, from)]]
    : [from.split("\n"), to?.split("\n") ?? []];
  return lines(...old.map((line) => indent + red(`- ${line}`)), ...now.map((line) => indent + green(`+ ${line}`)));
}

export function renderOpenFinding({ id, kind, why, sides, question, evidence, run }: OpenFinding): string {
  const [first] = sides;
  return lines(
    `${cyan(placeOf(first))}  ${bold(kind === "stale" ? "stale line" : kind)}  ${dim(run ? `${id}, from run ${run}` : id)}`,
    wrapped("  ", question?.text ?? (why || "No reason was given.")),
    kind === "stale"
      ? first.rewrite
        ? renderEdit(first.rewrite, "  ")
        : `    ${aroundChange(first.text, first.text.replace(first.quote, "")).trim()}`
      : lines(
          ...sides.map((side, at) =>
            lines(
              !question && `  ${"AB"[at]} ${cyan(placeOf(side))}`,
              wrapped("    ", `“${oneLine(side.quote, QUOTE_LENGTH)}”`),
            ),
          ),
        ),
    ...evidence
      .filter(({ line, quote }) => line ?? quote)
      .map((each) =>
        dim(`    ${placeOf(each)}${each.quote ? `${each.line ? ":" : " had:"} ${oneLine(each.quote, 100)}` : ""}`),
      ),
  );
}

export function renderSettled({ subject, edit, commit, inLedger, notice }: Settled): string {
  const where = inLedger
    ? "recorded in the ledger; no file changed"
    : commit
      ? `commit ${commit.slice(0, 7)}`
      : "not committed";
  return lines(
    `${subject} ${dim(`(${where})`)}`,
    edit && `  ${cyan(placeOf(edit))}`,
    edit && renderEdit(edit, "  "),
    notice && yellow(notice),
  );
}
