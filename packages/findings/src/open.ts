import {
  compareText,
  DRIFT,
  type DriftReport,
  type Field,
  openTensions,
  placeOf,
  placesOfQuote,
  tensionPrint,
} from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { unsavedAmong } from "@fieldwork/git/checkout/unsaved";
import { readVerdicts, rejectedIn } from "@fieldwork/ledger/verdicts";
import type { State } from "@fieldwork/store/store";
import { type DriftOptions, findDrift } from "@fieldwork/workspace/drift/drift";
import { keptConflicts } from "@fieldwork/workspace/drift/kept-conflicts";
import { commitNamed, type Workspace } from "@fieldwork/workspace/workspace";
import { choicesOf } from "./choices.ts";
import type { OpenFinding, Side } from "./finding.ts";
import { Documents } from "./sources/documents.ts";
import { fromDrift } from "./sources/drift.ts";
import { fromNotes, isAnswered, type Noted, questionsIn, tensionsIn } from "./sources/notes.ts";
import { waitingRuns } from "./sources/proposed.ts";

export interface OpenFindings extends Pick<DriftReport, "read" | "unread"> {
  /** By file, and then by line. */
  findings: OpenFinding[];
}

/** `drift` names a conflict by its files, and a run by its notes. A decision must hold for both. */
function printsOf(repository: Repository, field: Field, { kind, sides }: OpenFinding): string[] {
  if (kind !== "conflict") return [];
  const [files, quotes] = [sides.map(({ file }) => file), sides.map(({ quote }) => quote)];
  const notes = files.flatMap((file) => field.records.get(repository.fromGit(file))?.chunk?.id ?? []);
  return [files, notes].flatMap((ends) => (ends.length === 2 ? tensionPrint(ends, quotes) : []));
}

/** Makes one finding of those that share a name, and gives each stale line the markers that the field has for it. */
function joined(repository: Repository, field: Field, found: readonly OpenFinding[]): OpenFinding[] {
  const byName = new Map<string, OpenFinding>();
  const marked = openTensions(field).filter(({ kind }) => kind === DRIFT);
  return found.filter((finding) => {
    const { kind, ids, markers, sides } = finding;
    if (kind === "stale") {
      markers.push(...marked.filter(({ chunk_id }) => ids.includes(Object(field.body(chunk_id).finding).id)));
      return true;
    }
    ids.push(...printsOf(repository, field, finding));
    const place = kind === "conflict" ? sides.map(placeOf).sort().join() : "";
    const first = ids.flatMap((id) => byName.get(id + place) ?? [])[0] ?? finding;
    first.ids = [...new Set([...first.ids, ...ids])];
    if (first !== finding) first.markers.push(...markers);
    for (const id of ids) byName.set(id + place, first);
    return first === finding;
  });
}

/** A reason such as "3 months against 6 months" must name the sides in the order in which they are shown. */
function inOrder(why: string, { quote }: Side): string {
  const has = (words: string): boolean => placesOfQuote(quote, words).length > 0;
  return why.replace(/(?<=, )(.+?) against (.+?)(?=\.(?: |$))/, (whole, one, other) =>
    has(other) && !has(one) ? `${other} against ${one}` : whole,
  );
}

/** Says of each side how it would read if the other is right, and whether that could be committed. */
async function addChoices(
  repository: Repository,
  findings: readonly OpenFinding[],
  documents: Documents,
): Promise<void> {
  const all = findings.flatMap(({ sides }) => sides);
  const unsaved = await unsavedAmong(repository.within(""), [...new Set(all.map(({ file }) => file))]);
  for (const side of all) side.isUncommitted = unsaved.some(({ path }) => path === side.file) || undefined;
  for (const finding of findings) {
    const [first, second] = finding.sides;
    if (second && !second.isCode && !first.isGuess && !second.isGuess) {
      const { rewriteOf } = await import("./rewrite.ts");
      first.rewrite ??= rewriteOf(first, second);
      second.rewrite = rewriteOf(second, first);
    }
    if (second) finding.why = inOrder(finding.why, first);
    finding.choices = choicesOf(finding, documents);
  }
}

/** Reading an old commit's notes takes a while, and is no use if it has no folder for markers. */
async function stateOf({ store, repository }: Workspace, commit: string | undefined): Promise<State> {
  if (!commit) return store.working();
  const { status } = await repository.git.attempt(["cat-file", "-e", `${commit}:${repository.toGit("fields")}`]);
  return store.at(status === 0 ? commit : undefined);
}

/**
 * All that waits for a decision: stale lines, the conflicts that `drift --meaning` has found, and the tensions and questions
 * that are in the field or in a run that waits. It asks no model. At a revision, it is what that commit itself shows.
 */
export async function openFindings(
  workspace: Workspace,
  { at, onProgress }: Pick<DriftOptions, "at" | "onProgress"> = {},
): Promise<OpenFindings> {
  const { repository } = workspace;
  const commit = at === undefined ? undefined : await commitNamed(workspace, at);
  const verdicts = await readVerdicts(repository);
  const [report, { field }, waiting] = await Promise.all([
    findDrift(repository, { at: commit, onProgress, meaning: keptConflicts(repository) }),
    stateOf(workspace, commit),
    commit ? [] : waitingRuns(workspace, verdicts),
  ]);
  const documents = new Documents(repository, commit);
  const isSettled = ({ question }: Noted): boolean => question !== undefined && isAnswered(field, question.id);
  const noted = [
    ...tensionsIn(field),
    ...questionsIn(field),
    ...waiting.flatMap(({ noted }) => noted).filter((each) => !isSettled(each)),
  ];
  const rejected = rejectedIn(verdicts);
  const findings = joined(repository, field, [
    ...(await fromDrift(repository, report.findings, documents)),
    ...(await Promise.all(noted.map((each) => fromNotes(repository, each, documents)))).flat(),
  ])
    .filter(({ ids, markers }) => markers.length > 0 || !ids.some((id) => rejected.has(id)))
    .sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
  if (!commit) await addChoices(repository, findings, documents);
  return { findings, read: report.read, unread: report.unread };
}
