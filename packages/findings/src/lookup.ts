import { FieldworkError, placeOf } from "@fieldwork/core";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { readProposal } from "@fieldwork/review/findings";
import { lastNumbered } from "@fieldwork/review/last-review";
import { SETTLED_KINDS } from "@fieldwork/review/selection";
import { pathsFromTop } from "@fieldwork/workspace/drift/drift";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { holdsLine } from "./decision.ts";
import type { OpenFinding, Side } from "./finding.ts";

/** No review has this many findings, and no id is this short. */
const SHORTEST_ID = 7;

/** A file or `file:line` as a person typed it in a folder. What we print is from the top, so that is understood anywhere. */
export function placeTyped({ repository, cwd }: Workspace, findings: readonly OpenFinding[], typed: string): string {
  const [, file = "", line = ""] = /^(.*?)(:\d+)?$/s.exec(typed) ?? [];
  const known = new Set(findings.flatMap(({ sides, evidence }) => [...sides, ...evidence].map((each) => each.file)));
  const readings = [...pathsFromTop(repository, cwd, [file]), file, repository.toGit(file)];
  return (readings.find((path) => known.has(path)) ?? file) + line;
}

async function idsNumbered(workspace: Workspace, number: number): Promise<string[]> {
  const target = await requireTarget(workspace.repository, lastNumbered(workspace.repository) ?? "last");
  const { all, unfixed } = await readProposal(workspace, target);
  const finding = [...all, ...unfixed].find((each) => each.number === number);
  if (!finding)
    throw new FieldworkError("USAGE", `The review of ${target.id} has no finding ${number}.`, {
      hint: `\`fieldwork review ${target.id}\` shows its numbers.`,
    });
  if (!SETTLED_KINDS.includes(finding.kind))
    throw new FieldworkError("USAGE", `Finding ${number} of ${target.id} is no stale line, conflict or question.`, {
      hint: "Take it or leave it out with `fieldwork accept`.",
    });
  return [finding.id, ...(finding.drift ?? []).map(({ id }) => id)];
}

/** The open finding that a person means: by its id or the start of that, its number in the last review, or `file:line`. With `isForAll`, any copy of it will do. */
export async function findingNamed(
  workspace: Workspace,
  findings: readonly OpenFinding[],
  name: string,
  isForAll = false,
): Promise<OpenFinding> {
  const [, file, line] = /^(.*):(\d+)$/s.exec(placeTyped(workspace, findings, name)) ?? [];
  const numbered = /^\d+$/.test(name) && name.length < SHORTEST_ID ? await idsNumbered(workspace, Number(name)) : [];
  const [found, ...others] = findings.filter(({ ids, sides }) =>
    line
      ? sides.some((side) => side.file === file && holdsLine(side, Number(line)))
      : ids.some((id) => numbered.includes(id) || (name.length >= SHORTEST_ID && id.startsWith(name))),
  );
  if (!found)
    throw new FieldworkError(
      "NOT_FOUND",
      `No open finding is named ${name}. It may have been settled, or its line changed.`,
      {
        hint: "`fieldwork findings` lists those that are open.",
      },
    );
  // Stale lines that read alike share an id, and are settled one after the other.
  const rivals = others.filter(({ id, kind }) => id !== found.id || (kind === "conflict" && !isForAll));
  if (rivals.length === 0) return found;
  const all = [found, ...rivals];
  const names = all.map(({ id, sides }) => {
    const isOwn = (side: Side): boolean =>
      all.filter((each) => each.sides.map(placeOf).includes(placeOf(side))).length === 1;
    const own = sides.find(isOwn);
    return own && all.filter((each) => each.id === id).length > 1 ? placeOf(own) : id;
  });
  throw new FieldworkError("USAGE", `${name} could mean ${all.length} findings, or copies of one sentence.`, {
    hint: `Name one of them: ${[...new Set(names)].join(", ")}. \`fieldwork settle\` alone goes through them all.`,
  });
}
