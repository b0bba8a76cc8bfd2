import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import {
  DRIFT,
  endsOf,
  FieldworkError,
  oneLine,
  openTensions,
  type Placement,
  placementKey,
  placeOf,
  placesOfQuote,
} from "@fieldwork/core";
import { Remote } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { ledgerTips } from "@fieldwork/git/ledger/ledger";
import { recordVerdict } from "@fieldwork/ledger/verdicts";
import { REVIEW_GUARDS } from "@fieldwork/review/guards";
import { replaceLine } from "@fieldwork/store/format/lines";
import { mergeText } from "@fieldwork/store/format/merge";
import { removeChunk } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import { unplace } from "@fieldwork/store/plan/placements";
import { type EditOptions, type Saved, saveApart, saveDraft, workingSource } from "@fieldwork/workspace/edits/save";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { draftAnswer } from "./answer.ts";
import type { Decision, Edit, OpenFinding, Side } from "./finding.ts";
import { closeSettledRuns } from "./settled-runs.ts";

/** One character for each byte, so that lines which are not UTF-8 stay as they are. */
const BYTES = "latin1";

export interface Settled extends Saved {
  id: string;
  /** What was done, which is also the subject of a commit on the current branch. */
  subject: string;
  /** The files that the subject may name, from the top of the repository. */
  about: string[];
  edit?: Edit;
  /** Set when the decision is a record in the ledger and changed no file. `commit` is then the ledger's. */
  inLedger?: boolean;
  /** Whether there is a remote to share that record with. */
  hasRemote?: boolean;
}

function subjectOf({ kind, sides, file, choices = [] }: OpenFinding, edit: Edit | undefined): string {
  const files = [...new Set(sides.map((side) => side.file))];
  if (!edit) {
    if (kind === "question") return `Close a question about ${file}`;
    return kind === "stale" ? `Let ${placeOf(sides[0])} stand` : `Let both passages stand in ${files.join(" and ")}`;
  }
  const offered = choices.map(({ offer }) => offer).find((each) => each?.file === edit.file && each.to === edit.to);
  const other = files.find((each) => each !== edit.file);
  if (kind === "question") return `Answer a question in ${edit.file}`;
  if (kind === "conflict" && offered) return `${offered.subject}${other ? `, as in ${other}` : ""}`;
  if (kind === "conflict") return `Update ${edit.file}, which was in conflict with ${other ?? "itself"}`;
  return offered?.subject ?? `Update a stale line in ${file}`;
}

function edited({ repository }: Workspace, { sides }: OpenFinding, edit: Edit): Buffer {
  const { file, from, to } = edit;
  if (!sides.some((side) => side.file === file && !side.isCode))
    throw new FieldworkError("USAGE", `${file} is no document of this finding.`);
  if (from === to) throw new FieldworkError("USAGE", `${placeOf(edit)} reads so already.`);
  if (to?.includes("\0")) throw new FieldworkError("USAGE", "The line must be text.");
  const content = readWorkingFile(repository, repository.fromGit(file));
  const bytes = content && replaceLine(content, edit);
  if (bytes) return bytes;
  throw new FieldworkError("CONFLICT", `${placeOf(edit)} has changed since it was shown, so nothing was done.`, {
    file,
    hint: "Look at the finding again.",
  });
}

/** Whether an edit takes a side's words away, and does not only add to them. */
function rewords({ file, from, to }: Edit, side: Side): boolean {
  const lines = side.text.replace(from, () => to ?? "");
  return side.file === file && side.text.includes(from) && placesOfQuote(lines, side.quote).length === 0;
}

/** A drift marker and an excerpt are chunks that are there only to mark. */
function unmark(draft: Draft, marker: Placement): void {
  if (marker.kind === DRIFT || endsOf(draft.field, marker)[0] !== marker.chunk_id) removeChunk(draft, marker.chunk_id);
  else unplace(draft, marker);
}

/** The ledger files its verdicts by run, and these belong to none. The name must not read as a run's id. */
function record({ repository, store }: Workspace, verdict: "accepted" | "rejected", ids: string[]): Promise<void> {
  const run = `${new Date().toISOString().slice(0, 10).replaceAll("-", "")}-by-hand`;
  const judged = { accepted: [], rejected: [], [verdict]: ids };
  return recordVerdict(repository, { verdict, run, reviewed: store.status.head ?? "", ...judged });
}

/** A file without the change from `before` to `after`, and with what has changed in its other lines since. */
function undoneIn(path: string, now: Buffer | null, after?: Buffer | null, before?: Buffer | null): Buffer | null {
  if (isDeepStrictEqual(now, after)) return before ?? null;
  const merged =
    now && after && before ? mergeText(after.toString(BYTES), now.toString(BYTES), before.toString(BYTES)) : undefined;
  if (merged !== undefined) return Buffer.from(merged, BYTES);
  throw new FieldworkError("CONFLICT", `Those lines of ${path} have changed again, so nothing was undone.`, {
    file: path,
  });
}

/** Takes a decision back, with a commit of its own. */
export type Undo = (workspace: Workspace) => Promise<Saved>;

/** Carries out a decision as the person's own commit. What changes no file is recorded in the ledger, as a rejection is. */
export async function settle(
  workspace: Workspace,
  finding: OpenFinding,
  decision: Decision,
  { commit }: EditOptions,
): Promise<{ settled: Settled; undo: Undo }> {
  const { repository, store } = workspace;
  await REVIEW_GUARDS.collect((guard) => guard.authorize?.(repository));
  const { id, ids, kind, sides, markers, why, question, run } = finding;
  const edit = "edit" in decision ? decision.edit : undefined;
  const draft = new Draft(await workingSource(workspace));
  const attachments = new Map<string, Buffer>();
  if (edit) {
    const [path, bytes] = [repository.fromGit(edit.file), edited(workspace, finding, edit)];
    if (store.layout.slotOf(path) && isUtf8(bytes)) draft.write(path, bytes.toString());
    else attachments.set(path, bytes);
    draft.edited.add(path);
  }
  const answered =
    "answer" in decision &&
    (await draftAnswer(workspace, draft, { question: question?.id ?? id, run }, decision.answer));
  // An edit of a passage closes its marker by itself, or leaves it open for the passage's other copies.
  const isReworded =
    edit !== undefined && !sides.some(({ isGuess }) => isGuess) && sides.some((side) => rewords(edit, side));
  const open = new Set(markers.length > 0 && !isReworded ? openTensions(draft.field).map(placementKey) : []);
  for (const marker of markers) if (open.has(placementKey(marker))) unmark(draft, marker);

  const paths = [...attachments.keys(), ...draft.files.keys()];
  const onDisk = (): Map<string, Buffer | null> =>
    new Map(paths.map((path) => [path, readWorkingFile(repository, path) ?? null]));
  const [before, subject] = [onDisk(), answered ? answered.subject : oneLine(subjectOf(finding, edit), 300)];
  const saving = { commit, mustCommit: commit };
  // A conflict's reason may favour the side that the person has overruled. And a draft's words stay out of history.
  const said = sides.flatMap((side) =>
    side.isUncommitted ? [] : `${placeOf(side)} said “${oneLine(side.quote, 240)}”`,
  );
  const reason = kind === "conflict" ? said.join(" and ") : why;
  const message = reason ? `${subject}\n\nWhy: ${oneLine(reason, 1000)}` : subject;
  const saved = await saveDraft(workspace, draft, message, { ...saving, attachments });
  const after = onDisk();
  const isRecorded = "stands" in decision || (edit !== undefined && kind !== "stale" && !isReworded);
  if (isRecorded) await record(workspace, "rejected", ids);
  const ledger = paths.length === 0 && {
    commit: (await ledgerTips(repository)).tip ?? null,
    inLedger: true,
    hasRemote: (await Remote.names(repository)).length > 0,
  };
  const reopen = commit ? await closeSettledRuns(workspace, ids, draft.field) : undefined;

  const undo: Undo = async (later) => {
    const files = new Map(
      [...onDisk()].map(([path, now]) => [path, undoneIn(path, now, after.get(path), before.get(path))]),
    );
    const undone = await saveApart(later, files, `Undo: ${subject}`, { ...saving, edited: new Set(paths) });
    if (isRecorded) await record(later, "accepted", ids);
    await reopen?.();
    return undone;
  };
  const about = [...new Set([finding, ...sides].map(({ file }) => file))];
  return { settled: { id, subject, about, edit, ...saved, ...ledger }, undo };
}
