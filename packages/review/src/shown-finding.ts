import type { FindingKind } from "@fieldwork/workspace/describe/description";
import { type FieldDiff, shapeDifference } from "@fieldwork/workspace/diff/shape";
import type { CitedPassage } from "@fieldwork/workspace/evidence";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type Finding, needsOf, numbersOf, type Proposal, type UnfixedDrift } from "./findings/finding.ts";
import { causesOf, type ShownDrift } from "./fixes.ts";

export interface ShownFinding {
  number: number;
  id: string;
  kind: FindingKind;
  summary: string;
  /** Absent for a finding without a fix. */
  commit?: string;
  /** Absent for a commit that a person added to the branch. */
  dispatch?: string;
  /** The invocable, or that person. */
  author: string;
  why?: string;
  score?: number;
  question?: { id: string; text: string };
  /** For a placement, its chunk and then its scope. */
  evidence: CitedPassage[];
  files: string[];
  /** Those of its files that `diff` says nothing about, such as code. */
  other_files: string[];
  /** The numbers of the findings that it needs. */
  needs: number[];
  /** The stale lines that it marks, mends, or has no fix for. */
  drift?: ShownDrift[];
  /** Everything that a finding of the kind `change` does. */
  diff?: FieldDiff;
}

function showFinding(finding: Finding): ShownFinding {
  const { number, id, kind, summary, commit, dispatch, placement, question, evidence, otherFiles, difference, drift } =
    finding;
  const files = commit.changes.map(({ path }) => path);
  const origin = { commit: commit.id, dispatch, author: commit.author.name };
  const diff = kind === "change" ? shapeDifference(difference) : undefined;
  return {
    number,
    id,
    kind,
    summary,
    ...origin,
    why: placement?.why ?? drift?.[0]?.why,
    score: placement?.score,
    question,
    evidence,
    files,
    other_files: otherFiles,
    needs: numbersOf(needsOf(finding)),
    drift,
    diff,
  };
}

function showUnfixed(finding: UnfixedDrift): ShownFinding {
  const { file, line, why } = finding.drift[0];
  const nothing = { evidence: [], files: [], other_files: [], needs: [] };
  return { ...finding, summary: `Stale line at ${file}:${line}`, author: "drift", why, ...nothing };
}

export async function showFindings({ repository }: Workspace, { own, unfixed }: Proposal): Promise<ShownFinding[]> {
  const findings = [...own.map(showFinding), ...unfixed.map(showUnfixed)].sort((a, b) => a.number - b.number);
  const causes = await causesOf(
    repository,
    findings.flatMap(({ drift = [] }) => drift),
  );
  for (const finding of findings)
    finding.drift &&= finding.drift.map((each) => ({ ...each, cause: causes.get(each.since) }));
  return findings;
}
