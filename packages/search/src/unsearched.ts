import { isDocument, plural } from "@fieldwork/core";
import { isSecondary } from "@fieldwork/drift/documents/passed-over";
import { isWorkspaceOwn, PROSE } from "@fieldwork/store/layout";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** Says so if a workspace has left the repository's documents out, not by choice but by mounting nothing. */
export async function unsearchedNotice({ repository, store: { layout } }: Workspace): Promise<string | undefined> {
  if (Object.keys(layout.mounts).length > 0) return undefined;
  const listed = await repository.git.fields([
    "ls-files",
    "-z",
    "--",
    `:(glob)${repository.prefix}**/*.md`,
    `:(exclude,literal)${repository.toGit("fields")}`,
  ]);
  const { length } = listed
    .map((path) => repository.fromGit(path))
    .filter(
      (path) =>
        isDocument(path) && !isWorkspaceOwn(path) && !isSecondary(path) && !/^(?:AGENTS|CLAUDE)\.md$/.test(path),
    );
  if (length === 0) return undefined;
  return `Search leaves out ${plural(length, "document")} that this workspace does not mount. To add them: fieldwork mount . --as ${PROSE}`;
}
