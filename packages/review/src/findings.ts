import {
  CONFIG_FILE,
  compareText,
  contentOf,
  DIMENSION,
  type DriftFinding,
  digest,
  FieldworkError,
  fingerprint,
  idsOf,
  isDocument,
  isEmpty,
  isEngineRecord,
  itemsOf,
  oneLine,
  Transition,
  Walk,
  WHOLE,
} from "@fieldwork/core";
import { type LoggedCommit, readLog, trailerOf } from "@fieldwork/git";
import type { Target } from "@fieldwork/ledger/find-runs";
import { PROPOSAL, reportPath, runRecordPath, WITHDRAWS } from "@fieldwork/ledger/names";
import { isSnapshot, netChanges } from "@fieldwork/ledger/snapshots";
import { subjectsOf } from "@fieldwork/runtime/field/change-log";
import type { Entries } from "@fieldwork/store/store";
import { describe } from "@fieldwork/workspace/describe";
import { type Description, FINDING_KINDS } from "@fieldwork/workspace/describe/description";
import { type CitedPassage, evidenceFor, fileOf } from "@fieldwork/workspace/evidence";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Finding, Proposal } from "./findings/finding.ts";
import { tieFindings } from "./findings/tie-findings.ts";
import { unfixedIn } from "./findings/unfixed-drift.ts";
import { fixesIn } from "./fixes.ts";

type Described = Omit<Finding, "number" | "commit" | "entries" | "ties" | "cuts" | "adds">;

/** Reads a run's findings from its commits. Only the record is trusted: what each commit does is worked out from git. */
export async function readProposal({ store, repository }: Workspace, target: Target): Promise<Proposal> {
  const { record, runTip, tip, dispatchTips } = target;
  // A watching run's own branch is the only one that agrees with its record about the person's edits.
  const tips = record.watch ? [runTip] : [runTip, tip, ...(record.status === "running" ? dispatchTips.values() : [])];

  // With -c a merge shows what it has of its own, which for ours is nothing.
  const options = ["-c", "--topo-order", "--reverse", "--ignore-missing"];
  const whole = await readLog(repository, [...options, ...tips, ...(record.base ? [`^${record.base}`] : [])]);
  if (record.base && whole.some(({ parents }) => parents.length === 0)) {
    throw new FieldworkError("NOT_FOUND", `This clone lacks the history of run ${record.run}.`, {
      hint: "Fetch it with `fieldwork sync`.",
    });
  }
  // A commit that claims to be a snapshot but holds more than notes is reviewed like anybody's.
  const isInput = (commit: LoggedCommit): boolean =>
    isSnapshot(commit) &&
    commit.changes.every(({ path }) => path === CONFIG_FILE || isDocument(path) || store.layout.slotOf(path));
  const [snapshots, log] = [whole.filter(isInput), whole.filter((commit) => !isInput(commit))];
  const start = await store.at(snapshots.at(-1)?.id ?? record.base ?? undefined);
  // Bringing the base branch into a pull request adds commits that are not the run's.
  const foreign = log.filter((commit) => trailerOf(commit, "Run") !== record.run);
  const { head } = store.status;
  const unmerged = foreign.length > 0 && head ? await repository.git.run(["rev-list", ...tips, `^${head}`]) : undefined;
  const inherited = new Set(foreign.filter(({ id }) => unmerged?.includes(id) === false));
  const withdrawn = withdrawnIn(log);
  const records = new Set([runRecordPath(record.run), ...(record.trips ?? []).map(reportPath)]);
  const commits = log.filter(
    (commit) =>
      !inherited.has(commit) && !withdrawn.has(commit) && commit.changes.some(({ path }) => !records.has(path)),
  );
  const versions = await store.versionsOf(
    start.layout,
    commits.flatMap(({ changes }) => changes),
  );

  const fixes = await fixesIn(repository, commits, record.drift);
  const carried = netChanges(snapshots);
  // A document may lie outside every field, and accepting must still know whether it has uncommitted edits.
  await store.lookAt([...carried, ...[...fixes.keys()].flatMap(({ changes }) => changes)].map(({ path }) => path));

  const walk = new Walk(start.records);
  const writers = new Map<string, Finding>();
  let read = 0;
  const all = commits.map((commit) => {
    const entries: Entries = new Map(versions.slice(read, read + commit.changes.length));
    read += commit.changes.length;
    const transition = new Transition(walk.field, entries);
    // Removing a link does not depend on the notes at its ends.
    const { chunks, placements } = transition.difference;
    const removed = placements.removed.filter(({ kind }) => kind !== "link");
    const ids = idsOf({ chunks, placements: { ...placements, removed } });
    const paths = [...entries.keys(), ...ids.flatMap((id) => walk.field.file(id)?.path ?? [])];
    const needs = [...new Set(paths.flatMap((path) => writers.get(path) ?? []))];
    const dispatch = trailerOf(commit, "Run") === record.run ? trailerOf(commit, "Dispatch") : undefined;
    const mended = dispatch === undefined ? undefined : fixes.get(commit);
    const described = mended
      ? asFix(transition, commit, mended)
      : { ...describeCommit(transition, commit, dispatch), needs };
    const finding: Finding = { ...described, number: 0, commit, dispatch, entries, ties: [], cuts: false, adds: false };
    for (const path of entries.keys()) writers.set(path, finding);
    walk.advance(entries);
    return finding;
  });
  number(all);
  await tieFindings(repository, start.layout, record, all);
  const byHand =
    target.dispatch && all.some(({ dispatch }) => !dispatch)
      ? await repository.git.run(["rev-list", tip, `^${runTip}`])
      : "";
  const isOwn = ({ dispatch, commit }: Finding): boolean =>
    !target.dispatch || dispatch === target.dispatch || byHand.includes(commit.id);
  return { start, end: walk.field, carried, all, own: all.filter(isOwn), unfixed: unfixedIn(record.drift, all) };
}

/** A fix rests on its own line alone, so it needs no other and outlasts edits to the rest of its file. */
function asFix({ difference }: Transition, commit: LoggedCommit, drift: DriftFinding[]): Described {
  const summary = oneLine(drift[0]?.fix?.subject ?? commit.message, 300);
  const id = drift[0]?.id ?? commit.id;
  return { kind: "fix", summary, id, drift, difference, evidence: [], otherFiles: [], needs: [], seen: new Map() };
}

/** The findings that were taken back, with the commits that did it. A pair counts only if it really leaves nothing. */
function withdrawnIn(log: readonly LoggedCommit[]): Set<LoggedCommit> {
  const proposals = new Map(log.map((commit) => [trailerOf(commit, PROPOSAL), commit]));
  const files = ({ changes }: LoggedCommit, side: "before" | "after"): string =>
    JSON.stringify(
      changes.filter(({ path }) => !isEngineRecord(path)).map((change) => [change.path, change[side]?.id]),
    );
  const pairs = log.flatMap((commit) => {
    const number = trailerOf(commit, WITHDRAWS);
    const proposal = number === undefined ? undefined : proposals.get(number);
    return proposal && files(proposal, "before") === files(commit, "after") ? [proposal, commit] : [];
  });
  return new Set(pairs);
}

function describeCommit(
  transition: Transition,
  commit: LoggedCommit,
  dispatch: string | undefined,
): Omit<Described, "needs"> {
  const { before, after, difference } = transition;
  const isRecord = (id: string): boolean => isEngineRecord(after.file(id)?.path ?? "");
  // Only a commit that does one plain thing may be shown as a tension or a binding. Any other lists its files.
  const paths = commit.changes.map(({ path }) => path);
  const isExplained = (path: string): boolean =>
    !isEmpty(difference) && [before, after].some(({ records }) => records.get(path));
  const otherFiles = dispatch === undefined ? paths : paths.filter((path) => !isExplained(path));
  const plain = otherFiles.length === 0;
  const described = plain ? describe(difference, isRecord) : undefined;
  const isTrue = !described?.copies || described.copies.text === after.body(described.copies.id).text;
  const description: Description =
    described && isTrue ? described : { kind: "change", summary: oneLine(commit.message.split("\n")[0] ?? "", 160) };
  const { placement, ends } = description;
  const changed = itemsOf(difference.chunks).filter(({ id }) => !isRecord(id));
  const cited: CitedPassage[] = ends
    ? ends.map((end) => ({ file: fileOf(after, end.id), ...end }))
    : placement
      ? evidenceFor(after, placement)
      : changed.map(({ id }) => ({ id, file: fileOf(after, id) ?? fileOf(before, id) }));
  // A whole is shown by its id, which is more telling than its generated file name.
  const isWhole = (id: string): boolean => description.kind !== "change" && after.typesOf(id).includes(WHOLE);
  const evidence = cited.map((end) => (isWhole(end.id) ? { ...end, file: undefined } : end));

  const subjects = new Set(subjectsOf(transition));
  const seen = new Map<string, string>();
  // A link is allowed to dangle, so the finding does not depend on the note that it leads to.
  const placed = itemsOf(difference.placements).filter(({ kind }) => kind !== "link");
  for (const id of idsOf({ ...difference, placements: { added: placed, removed: [], changed: [] } })) {
    const content = contentOf(before, id);
    if (content !== undefined) seen.set(id, subjects.has(id) ? content : "");
  }
  const id = isEmpty(difference) ? digest(commit.changes, 16) : fingerprint(transition);
  return { ...description, id, evidence, otherFiles, difference, seen };
}

/** Fixes, stale lines, tensions, open questions, answered questions each with its answers, bindings, then the rest; the strongest first. */
function number(findings: readonly Finding[]): void {
  const questionOf = (finding: Finding): Finding | undefined =>
    finding.kind === "answer"
      ? finding.needs.find(({ question }) => question && question.id === finding.placement?.scope_id)
      : undefined;
  const answered = new Set(findings.map(questionOf));
  const keyOf = (finding: Finding): [number, number, string] => {
    const lead = questionOf(finding) ?? finding;
    const section = FINDING_KINDS.indexOf(answered.has(lead) ? "answer" : lead.kind);
    if (lead.kind === "layer" && lead.placement?.scope_id === DIMENSION) return [section, -1, ""];
    if (lead.kind === "thought" || lead.kind === "layer")
      return [section, lead.placement?.seq ?? 0, lead.placement?.chunk_id ?? ""];
    // A whole comes before the wholes that it lies in, as it was made.
    return ["change", "whole", "type", "fix", "drift"].includes(lead.kind)
      ? [section, 0, ""]
      : [section, -(lead.placement?.score ?? 0), lead.id];
  };
  const sorted = findings.map((finding) => ({ finding, key: keyOf(finding) }));
  sorted.sort((a, b) => a.key[0] - b.key[0] || a.key[1] - b.key[1] || compareText(a.key[2], b.key[2]));
  for (const [at, { finding }] of sorted.entries()) finding.number = at + 1;
}
