import { ANSWER, type Field, FieldworkError, oneLine, QUESTION, RESERVED_FIELDS } from "@fieldwork/core";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { heldBy } from "@fieldwork/safety/trips/trip";
import { decode } from "@fieldwork/store/format/text";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import { type Saved, saveDraft, workingSource } from "@fieldwork/workspace/edits/save";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { bytesOf, type RunFeed } from "./feed.ts";

type Asker = { feed: RunFeed; record: RunRecord };

/** Commits a person's answer to a question, which `asker` may only have proposed so far. If it cannot, nothing changes. */
export async function answer(
  workspace: Workspace,
  question: string,
  typed: string,
  asker: Asker | undefined,
): Promise<Saved & { id: string }> {
  const text = typed.trim();
  if (text === "") throw new FieldworkError("USAGE", "The answer is empty.");
  const source = await workingSource(workspace);
  const draft = new Draft(source);
  if (!source.field.file(question) && asker) await adopt(workspace, draft, question, asker);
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
  const saved = await saveDraft(workspace, draft, `Answer: ${oneLine(asked, 60)}`, { commit: true, mustCommit: true });
  return { id: plan.chunks[0]?.id ?? "", ...saved };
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
async function adopt(
  { repository }: Workspace,
  draft: Draft,
  question: string,
  { feed, record }: Asker,
): Promise<void> {
  const write = feed.writes.find(({ beat }) => beat.born === question && beat.kind === "question");
  if (!write) return;
  const holding = (await readTripRegistry(repository)).holdingRun(record.run, record.trips);
  if (holding.length > 0) throw heldBy(`Run ${record.run}`, holding);
  const [[path, content] = ["", null], ...others] = write.files;
  const bytes = bytesOf(repository, content);

  const isPlain =
    others.length === 0 && !RESERVED_FIELDS.includes(draft.source.layout.slotOf(path)?.location.split("/")[0] ?? "");
  if (bytes === undefined || !isPlain || draft.source.read(path) !== undefined)
    throw new FieldworkError("CONFLICT", "This question comes with more than its text.", {
      hint: `Review and accept run ${record.run} first, and answer it then.`,
    });
  draft.write(path, decode(bytes));
}
