import { isDocument } from "@fieldwork/core/documents";
import { FieldworkError, refusal } from "@fieldwork/core/errors";
import { Transition } from "@fieldwork/core/transition";
import { type FileChanges, readWorkingFile } from "@fieldwork/store/git/checkout";
import { requireIdentity, requireSettled } from "@fieldwork/store/git/commit";
import type { Repository } from "@fieldwork/store/git/repository";
import { saveInCheckout } from "@fieldwork/store/git/save";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import type { Draft, Source } from "@fieldwork/store/plan/draft";
import { amendmentAmong } from "../policy/gate.ts";
import { requireNoCredential } from "../trips/change.ts";
import type { Workspace } from "../workspace.ts";

export interface EditOptions {
  /** False leaves the change in the working tree. */
  commit: boolean;
}

export interface Saved {
  /** Null when nothing changed, or when the change was not committed. */
  commit: string | null;
  files: string[];
  /** Why the change was not committed although that was asked for. */
  notice?: string;
}

export async function workingSource({ store, repository }: Workspace): Promise<Source> {
  const { field, layout } = await store.working();
  return { field, layout, read: (path) => readWorkingFile(repository, path) };
}

export interface SaveOptions extends EditOptions {
  attachments?: FileChanges;
  /** Files whose uncommitted edits the person has asked to lose. */
  discarded?: readonly string[];
}

/** A person's write: validated on the resulting working tree, written, and committed by itself if it stands alone. */
export async function saveDraft(
  workspace: Workspace,
  draft: Draft,
  message: string,
  options: SaveOptions,
): Promise<Saved> {
  const { store } = workspace;
  requireSelected(draft);
  const problems = new Transition(draft.source.field, draft.entries).newProblems();
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw refusal("Nothing was changed", errors);
  const files: FileChanges = new Map([...(options.attachments ?? []), ...draft.files]);
  const { head, dirty } = store.status;
  if (!options.commit || dirty.length === 0 || files.size === 0) return saveApart(workspace, files, message, options);

  const { field: committed } = await store.at(head, store.layout);
  const expected = new Set(problems.map(({ file, message }) => `${file}\0${message}`));
  const restsOnEdits = new Transition(committed, draft.entries)
    .newProblems()
    .some(({ file, message }) => !expected.has(`${file}\0${message}`));
  return saveApart(workspace, files, message, options, restsOnEdits);
}

/**
 * Writes files, and commits them unless that would publish the person's unfinished work. Committing only our lines of
 * such a file would mean rewriting what they have staged, so the whole change is left for them to commit.
 */
export async function saveApart(
  { store, repository }: Workspace,
  files: FileChanges,
  message: string,
  { commit, discarded }: SaveOptions,
  restsOnEdits = false,
): Promise<Saved> {
  const amended = commit && (await amendmentAmong([...files.keys()]));
  if (amended) {
    const notice = `A change of ${amended} takes an approval. Run \`fieldwork policy approve constitution\`, then commit it.`;
    return { ...(await saveFiles(repository, files, message, { commit: false })), notice };
  }
  const lost = new Set(discarded);
  const [edited, ...more] = store.status.dirty.filter((path) => files.has(path) && !lost.has(path));
  if (!commit || (edited === undefined && !restsOnEdits)) return saveFiles(repository, files, message, { commit });
  const cause =
    edited === undefined
      ? "It rests on changes"
      : `${edited}${more.length > 0 ? ` and ${more.length} more of its files have` : " has"} edits`;
  const notice = `${cause} that you have not committed, so this was not committed either. Commit them together.`;
  return { ...(await saveFiles(repository, files, message, { commit: false })), notice };
}

export async function saveFiles(
  repository: Repository,
  files: FileChanges,
  message: string,
  { commit }: EditOptions,
): Promise<Saved> {
  const paths = [...files.keys()];
  if (paths.length === 0) return { commit: null, files: [] };
  if (commit) requireSettled(repository);
  await Promise.all([
    commit && requireIdentity(repository),
    commit && requireNoCredential(repository, files),
    requireNotIgnored(
      repository,
      paths.filter((path) => files.get(path) !== null),
    ),
  ]);
  const made = await saveInCheckout(repository, files, commit ? `${message}\n` : undefined);
  return { commit: made ?? null, files: paths };
}

/** A note that the globs leave out would vanish as soon as it was written. */
function requireSelected({ files, source: { layout } }: Draft): void {
  for (const [file, content] of files) {
    if (content === null || !isDocument(file) || layout.slotOf(file) || layout.isSelected(file)) continue;
    throw new FieldworkError("VALIDATION_ERROR", `${file} would not be read.`, {
      file,
      hint: `Choose another place, or change \`include\` or \`exclude\` in ${CONFIG_FILE}.`,
    });
  }
}

/** Fieldwork reads what git would see, so an ignored note would vanish as soon as it was written. */
async function requireNotIgnored(repository: Repository, paths: readonly string[]): Promise<void> {
  const [file] = await repository.ignoredAmong(paths);
  if (file === undefined) return;
  throw new FieldworkError("VALIDATION_ERROR", `Git ignores ${file}, so it could not be shared.`, {
    file,
    hint: "`git check-ignore -v` names the rule to change.",
  });
}
