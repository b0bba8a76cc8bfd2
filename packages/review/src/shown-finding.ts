import { type Changes, type Field, isEngineRecord, type Placement } from "@fieldwork/core";
import type { FileEdit } from "@fieldwork/core/diff/file-edit";
import type { FindingKind } from "@fieldwork/workspace/describe/description";
import { type FieldDiff, shapeDifference } from "@fieldwork/workspace/diff/shape";
import { type CitedPassage, fileOf, lineOf } from "@fieldwork/workspace/evidence";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type CommitFiles, readEdits } from "./file-edits.ts";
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
  /** An earlier finding on the same line, which shows the fix of both. */
  same_fix_as?: number;
  /** Everything that a finding of the kind `change` does. */
  diff?: FieldDiff;
  /** What it does to files, as hunks. A fix has its lines under `drift` instead. */
  edits?: FileEdit[];
  /** What a `change` does to placements, besides those that are plain from its edits. */
  placements?: Changes<Placement>;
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

/** Where every file is shown, so are the links in its text and the memberships that come and go with it. */
function placementsToShow({ diff, files, edits = [] }: ShownFinding): Changes<Placement> | undefined {
  const shown = new Set(edits.flatMap(({ path, from = path }) => [path, from]));
  if (!diff || files.some((path) => !shown.has(path) && !isEngineRecord(path))) return diff?.placements;
  const { chunks, placements } = diff;
  const moved = chunks.renamed.flatMap(({ from, to }) => [from, to]);
  const whole = new Set([...[...chunks.added, ...chunks.removed].map(({ id }) => id), ...moved]);
  const isNews = ({ kind, type, chunk_id }: Placement): boolean =>
    kind !== "link" && !(type === "instance" && whole.has(chunk_id));
  return { ...placements, added: placements.added.filter(isNews), removed: placements.removed.filter(isNews) };
}

/** All files but those that the finding's own words stand for: placement files, and a new question or the like. */
function filesToShow({ start, end }: Proposal, finding: Finding, { diff }: ShownFinding): CommitFiles {
  const { kind, commit, entries, otherFiles } = finding;
  const unexplained = new Set(otherFiles);
  const changes = commit.changes.filter(({ path, before }) => {
    const record = entries.get(path)?.record ?? start.field.records.get(path);
    const isNote = !isEngineRecord(path) && (!record || record.chunk !== undefined);
    return unexplained.has(path) || (isNote && (kind === "change" || (kind !== "fix" && before !== undefined)));
  });
  const renames = (diff?.chunks.renamed ?? []).map(
    ({ from, to }) => [fileOf(end, to) ?? "", fileOf(start.field, from) ?? ""] as const,
  );
  return { commit: commit.id, changes, renames: new Map(renames) };
}

/** A quote's line as the reader would find it on opening the file, or else as the run had it. */
function withLine(passage: CitedPassage, fields: readonly Field[]): CitedPassage {
  const { id, file, quote } = passage;
  if (!file || !quote) return passage;
  for (const field of fields) {
    const line = fileOf(field, id) === file ? lineOf(field, id, quote) : undefined;
    if (line) return { ...passage, line };
  }
  return passage;
}

function noteSharedFixes(findings: readonly ShownFinding[]): void {
  const firsts = new Map<string, number>();
  for (const finding of findings) {
    const [marked] = finding.kind === "drift" ? (finding.drift ?? []) : [];
    if (!marked?.fix) continue;
    const key = JSON.stringify([marked.file, marked.line, marked.fix.text]);
    finding.same_fix_as = firsts.get(key);
    if (!firsts.has(key)) firsts.set(key, finding.number);
  }
}

function showUnfixed(finding: UnfixedDrift): ShownFinding {
  const { file, line, why } = finding.drift[0];
  const nothing = { evidence: [], files: [], other_files: [], needs: [] };
  return { ...finding, summary: `Stale line at ${file}:${line}`, author: "drift", why, ...nothing };
}

export async function showFindings({ repository, store }: Workspace, proposal: Proposal): Promise<ShownFinding[]> {
  const own = proposal.own.map((finding) => ({ finding, shown: showFinding(finding) }));
  const findings = [...own.map(({ shown }) => shown), ...proposal.unfixed.map(showUnfixed)];
  const files = own.map(({ finding, shown }) => filesToShow(proposal, finding, shown));
  const stale = findings.flatMap(({ drift = [] }) => drift);
  const isQuoting = findings.some(({ evidence }) => evidence.some(({ quote }) => quote));
  const [causes, edits, working] = await Promise.all([
    causesOf(repository, stale),
    readEdits(
      repository,
      files.filter(({ changes }) => changes.length > 0),
    ),
    isQuoting ? store.working() : undefined,
  ]);
  const fields = [...(working ? [working.field] : []), proposal.end, proposal.start.field];
  for (const finding of findings) {
    finding.drift &&= finding.drift.map((each) => ({ ...each, cause: causes.get(each.since) }));
    finding.evidence = finding.evidence.map((passage) => withLine(passage, fields));
    finding.edits = edits.get(finding.commit ?? "");
    finding.placements = placementsToShow(finding);
  }
  findings.sort((a, b) => a.number - b.number);
  noteSharedFixes(findings);
  return findings;
}
