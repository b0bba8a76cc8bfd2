import { CONFIG_FILE, FieldworkError, isDocument, refusal, shellWord, Transition } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { requireIdentity, requireNoOperationUnderWay, treeWith } from "@fieldwork/git/checkout/commit";
import { type FileChanges, readWorkingFile } from "@fieldwork/git/checkout/files";
import { saveInCheckout } from "@fieldwork/git/transaction/save";
import type { Draft, Source } from "@fieldwork/store/plan/draft";
import { CHANGE_GUARDS } from "../guards.ts";
import type { Workspace } from "../workspace.ts";
import { type ContentHandling, requireHarmless } from "./unsaved-work.ts";

export interface EditOptions {
  /** False leaves the change in the working tree. */
  commit: boolean;
  /** A change that cannot be committed is refused, instead of being left in the working tree. */
  mustCommit?: boolean;
}

export interface Saved {
  /** Null when nothing changed, or when the change was not committed. */
  commit: string | null;
  files: string[];
  /** Why the change was not committed although that was asked for, or where to find what it discarded. */
  notice?: string;
}

export async function workingSource({ store, repository }: Workspace): Promise<Source> {
  const { field, layout } = await store.working();
  const { head, dirty } = store.status;
  // A sparse checkout leaves notes off the disk.
  const committed = (path: string): Buffer | undefined =>
    field.records.get(path) && !dirty.includes(path)
      ? repository.git.blobSync(`${head}:${repository.toGit(path)}`)
      : undefined;
  return { field, layout, read: (path) => readWorkingFile(repository, path) ?? committed(path) };
}

export interface SaveOptions extends EditOptions, ContentHandling {
  attachments?: FileChanges;
  /** Why the change must not be committed by itself, if that is known already. */
  pending?: string;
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
  const saving = { ...options, edited: draft.edited };
  if (!options.commit || dirty.length === 0 || files.size === 0) return saveApart(workspace, files, message, saving);

  const { field: committed } = await store.at(head, store.layout);
  const expected = new Set(problems.map(({ file, message }) => `${file}\0${message}`));
  const restsOnEdits = new Transition(committed, draft.entries)
    .newProblems()
    .some(({ file, message }) => !expected.has(`${file}\0${message}`));
  return saveApart(workspace, files, message, {
    ...saving,
    pending: restsOnEdits ? "It rests on changes" : options.pending,
  });
}

/** Saves files that need no validating. A change that takes an approval is left uncommitted. */
export async function saveApart(
  { store, repository }: Workspace,
  files: FileChanges,
  message: string,
  options: SaveOptions,
): Promise<Saved> {
  const [amended] = options.commit
    ? await CHANGE_GUARDS.collect((guard) => guard.needsApproval?.([...files.keys()]))
    : [];
  if (amended) {
    const notice = `A change of ${amended} takes an approval. Run \`fieldwork policy approve constitution\`, then commit it.`;
    return { ...(await saveFiles(repository, files, message, { ...options, commit: false })), notice };
  }
  const lost = new Set(options.discarded);
  const pending = editsIn(store.status.dirty.filter((path) => files.has(path) && !lost.has(path))) ?? options.pending;
  return saveFiles(repository, files, message, { ...options, pending });
}

function editsIn([first, ...more]: readonly string[]): string | undefined {
  return first && `${first}${more.length > 0 ? ` and ${more.length} more of its files have` : " has"} edits`;
}

/**
 * Every write of a person's ends here. It is committed unless that would publish their unfinished work. Committing only
 * our lines of such a file would mean rewriting what they have staged, so the whole change is left for them to commit.
 */
export async function saveFiles(
  repository: Repository,
  files: FileChanges,
  message: string,
  options: SaveOptions,
): Promise<Saved> {
  const paths = [...files.keys()];
  if (paths.length === 0) return { commit: null, files: [] };
  const { carried, lost, flagged } = await requireHarmless(repository, files, options);
  const pending = options.commit ? (options.pending ?? editsIn(carried)) : undefined;
  const commit = options.commit && !pending;
  const { mustCommit } = options;
  if (mustCommit && !commit) {
    const why = pending ? `${pending} that you have not committed` : "It takes an approval";
    throw new FieldworkError("CONFLICT", `${why}, so this cannot be committed. Nothing was changed.`, {
      hint: pending && "Commit them, then try again.",
    });
  }
  const shared: FileChanges = new Map([...files].filter(([path]) => !options.ignored?.has(path)));
  if (commit) requireNoOperationUnderWay(repository);
  await Promise.all([
    commit && requireIdentity(repository),
    commit && CHANGE_GUARDS.collect((guard) => guard.beforeCommit?.(repository, shared)),
    requireNotIgnored(
      repository,
      [...shared.keys()].filter((path) => files.get(path) !== null),
    ),
  ]);
  const notices = [
    pending && `${pending} that you have not committed, so this was not committed either. Commit them together.`,
    await keepLost(repository, lost),
  ];
  const staging = commit ? [...shared.keys()] : [];
  const origins = options.origins ?? new Map();
  const made = await saveInCheckout(repository, { files, origins, message, staging, flagged, mustCommit });
  return { commit: made ?? null, files: paths, notice: notices.filter(Boolean).join("\n") || undefined };
}

/** Gives git a copy of what the person asked to lose, on no ref, so that nothing publishes it. Says where it is. */
async function keepLost(repository: Repository, paths: readonly string[]): Promise<string | undefined> {
  const [first, ...others] = paths;
  if (first === undefined) return undefined;
  const tree = (await treeWith(repository, undefined, paths)).slice(0, 12);
  const command = others.length > 0 ? `ls-tree -r ${tree}` : `show ${shellWord(`${tree}:${repository.toGit(first)}`)}`;
  return `Git keeps what you had not committed until it next prunes: \`git ${command}\``;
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
