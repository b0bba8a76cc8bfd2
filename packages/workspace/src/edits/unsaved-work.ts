import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { aliasesAmong, requireOwnFolders } from "@fieldwork/git/checkout/case-aliases";
import { type FileChanges, requireNoSymlink } from "@fieldwork/git/checkout/files";
import { type Flagged, flaggedAmong } from "@fieldwork/git/checkout/index-flags";
import { describeUnsaved, type Unsaved, unsavedAmong } from "@fieldwork/git/checkout/unsaved";

/** Says what becomes of the files' uncommitted content. Content that is not accounted for here would be destroyed. */
export interface ContentHandling {
  /** Files whose new content was made from it. */
  edited?: ReadonlySet<string>;
  /** The old path of each file that moves, by its new one. */
  origins?: ReadonlyMap<string, string>;
  /** Both paths of the moving files that git ignores, and will ignore where they go. They are never staged. */
  ignored?: ReadonlySet<string>;
  /** Files whose uncommitted content the person has asked to lose. */
  discarded?: readonly string[];
  /** How the command can be told to discard. */
  hint?: string;
}

export interface UnsavedWork {
  /** Files whose uncommitted content lives on in the change. */
  carried: string[];
  /** Files whose uncommitted content is discarded. */
  lost: string[];
  flagged: Flagged;
}

/** Refuses a change that would destroy what git does not have, bring to light what is hidden, or enter a submodule. */
export async function requireHarmless(
  repository: Repository,
  files: FileChanges,
  handling: ContentHandling,
): Promise<UnsavedWork> {
  requireNoSymlink(repository, files.keys());
  const aliases = aliasesAmong(repository, files.keys());
  const paths = [...files.keys()].filter((path) => !aliases.has(path));
  await requireOwnFolders(repository, paths);
  const [unsaved, flagged] = await Promise.all([unsavedAmong(repository, paths), flaggedAmong(repository, paths)]);
  const [moved, discarded] = [new Set(handling.origins?.values()), new Set(handling.discarded)];
  const work: UnsavedWork = { carried: [], lost: [], flagged };
  for (const each of unsaved) {
    const { path, kind } = each;
    const livesOn = moved.has(path) || (handling.edited?.has(path) && files.get(path) !== null);
    if (kind === "submodule") throw refusal(each, "would be changed");
    if (handling.ignored?.has(path)) continue;
    if (discarded.has(path)) {
      if (repository.isOnDisk(path)) work.lost.push(path);
    } else if (!livesOn) throw refusal(each, "would be lost", handling.hint);
    else if (kind === "hidden" || kind === "ignored") throw refusal(each, "would become part of this change");
    else work.carried.push(path);
  }
  const isNeeded = (path: string): boolean => files.get(path) !== null || moved.has(path);
  const absent = [...flagged.keys()].find((path) => isNeeded(path) && !repository.isOnDisk(path));
  if (absent === undefined) return work;
  throw new FieldworkError("VALIDATION_ERROR", `${absent} would have to change, but is not checked out.`, {
    file: absent,
    hint: "Add its folder with `git sparse-checkout add`, then repeat this command.",
  });
}

function refusal(unsaved: Unsaved, consequence: string, hint?: string): FieldworkError {
  const [what, advice] = describeUnsaved(unsaved);
  return new FieldworkError("VALIDATION_ERROR", `${what} ${consequence}. Nothing was changed.`, {
    file: unsaved.path,
    hint: unsaved.kind === "hidden" ? advice : (hint ?? advice),
  });
}
