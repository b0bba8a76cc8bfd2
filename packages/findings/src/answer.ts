import { ANSWER, type Field, FieldworkError, oneLine, QUESTION, RESERVED_FIELDS } from "@fieldwork/core";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { readProposal } from "@fieldwork/review/findings";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { heldBy } from "@fieldwork/safety/trips/trip";
import { decode } from "@fieldwork/store/format/text";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import { type Saved, saveDraft, workingSource } from "@fieldwork/workspace/edits/save";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** Drafts a person's answer to a question, which `run` may only have proposed so far. */
export async function draftAnswer(
  workspace: Workspace,
  draft: Draft,
  { question, run }: { question: string; run?: string },
  typed: string,
): Promise<{ id: string; subject: string }> {
  const text = typed.trim();
  if (text === "") throw new FieldworkError("USAGE", "The answer is empty.");
  const { source } = draft;
  if (!source.field.file(question) && run) await adopt(workspace, draft, question, run);
  const { field } = draft;
  const scopes = field.typesOf(question);
  if (!scopes.includes(QUESTION)) throw new FieldworkError("NOT_FOUND", `There is no question "${question}".`);
  await requireCommitted(workspace, source.field, [
    question,
    ...field.placementsOf(question).map(({ scope_id }) => scope_id),
  ]);

  const asked = field.body(question).text ?? "";
  const home = scopes.filter((scope) => field.isFolder(scope)).slice(0, 1);
  const placements = [
    ...[...home, ANSWER].map((scope_id) => ({ scope_id, type: "instance" as const })),
    { scope_id: question, type: "relates" as const, kind: "answer" },
  ];
  const plan = planDeclaration({ ...source, field }, [{ body: { text }, placements }]);
  for (const [path, content] of plan.draft.files) draft.write(path, content);
  return { id: plan.chunks[0]?.id ?? "", subject: `Answer: ${oneLine(asked, 60)}` };
}

/** Commits an answer. If it cannot, nothing changes. */
export async function answer(
  workspace: Workspace,
  asked: { question: string; run?: string },
  typed: string,
): Promise<Saved & { id: string }> {
  const draft = new Draft(await workingSource(workspace));
  const { id, subject } = await draftAnswer(workspace, draft, asked, typed);
  return { id, ...(await saveDraft(workspace, draft, subject, { commit: true, mustCommit: true })) };
}

/** A commit that pointed at a note which git does not have would be broken in every other clone. */
async function requireCommitted({ store }: Workspace, working: Field, ids: readonly string[]): Promise<void> {
  const { head, dirty } = store.status;
  const { field: committed } = await store.at(head, store.layout);
  const paths = ids.flatMap((id) => (committed.file(id) ? [] : (working.file(id)?.path ?? [])));
  const file = paths.find((path) => dirty.includes(path));
  if (file === undefined) return;
  throw new FieldworkError(
    "CONFLICT",
    `The answer rests on ${file}, which you have not committed. Nothing was changed.`,
    {
      file,
      hint: "Commit that note, then save the answer again.",
    },
  );
}

/**
 * Answering a question keeps it. Its file is copied byte for byte, so that accepting its run later meets no conflict.
 * Nothing but that one plain note may come in this way, since the rest of the run has not been reviewed.
 */
async function adopt(workspace: Workspace, draft: Draft, question: string, run: string): Promise<void> {
  const { repository } = workspace;
  const target = await requireTarget(repository, run);
  const { all } = await readProposal(workspace, target);
  const asking = all.find((finding) => finding.kind === "question" && finding.question?.id === question);
  if (!asking) return;
  const { record } = target;
  const holding = (await readTripRegistry(repository)).holdingRun(record.run, record.trips);
  if (holding.length > 0) throw heldBy(`Run ${record.run}`, holding);
  const [{ path = "", after = undefined } = {}, ...others] = asking.commit.changes;
  const bytes = after && repository.git.blobSync(after.id);

  const isPlain =
    others.length === 0 && !RESERVED_FIELDS.includes(draft.source.layout.slotOf(path)?.location.split("/")[0] ?? "");
  if (bytes === undefined || !isPlain || draft.source.read(path) !== undefined)
    throw new FieldworkError("CONFLICT", "This question comes with more than its text.", {
      hint: `Review and accept run ${record.run} first, and answer it then.`,
    });
  draft.write(path, decode(bytes));
}
