import { oneLine } from "@fieldwork/core";
import type { OpenFinding } from "@fieldwork/findings/finding";
import type { Settled } from "@fieldwork/findings/settle";
import { QUOTE_LENGTH } from "./chunks.ts";
import { aroundQuoted, renderEdit } from "./stale.ts";
import { bold, cyan, dim, lines, repositoryPlace, withPlaces, wrapped, yellow } from "./terminal.ts";

export function renderOpenFinding({ id, kind, why, sides, question, evidence, run }: OpenFinding): string {
  const [first] = sides;
  return lines(
    `${cyan(repositoryPlace(first))}  ${bold(kind === "stale" ? "stale line" : kind)}  ${dim(run ? `${id}, from run ${run}` : id)}`,
    wrapped("  ", question?.text ?? (why || "No reason was given.")),
    kind === "stale"
      ? first.rewrite
        ? renderEdit(first.rewrite, "  ")
        : `    ${aroundQuoted(first)}`
      : lines(
          ...sides.map((side, at) =>
            lines(
              !question && `  ${"AB"[at]} ${cyan(repositoryPlace(side))}`,
              wrapped("    ", `“${oneLine(side.quote, QUOTE_LENGTH)}”`),
            ),
          ),
        ),
    ...evidence
      .filter(({ line, quote }) => line ?? quote)
      .map((each) =>
        dim(
          `    ${repositoryPlace(each)}${each.quote ? `${each.line ? ":" : " had:"} ${oneLine(each.quote, 100)}` : ""}`,
        ),
      ),
  );
}

export function renderSettled({ subject, about, edit, commit, inLedger, hasRemote, notice }: Settled): string {
  const where = inLedger
    ? `no file changed${hasRemote ? "; `fieldwork sync` shares this decision" : ""}`
    : commit
      ? `commit ${commit.slice(0, 7)}`
      : "not committed";
  return lines(
    `${withPlaces(subject, about, repositoryPlace)} ${dim(`(${where})`)}`,
    edit && `  ${cyan(repositoryPlace(edit))}`,
    edit && renderEdit(edit, "  "),
    notice && yellow(notice),
  );
}
