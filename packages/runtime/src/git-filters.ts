import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { namesIn, type Repository } from "@fieldwork/git";
import type { Layout } from "@fieldwork/store/layout";

/**
 * Refuses a workspace whose notes git stores through a filter, such as LFS or git-crypt. A dispatch's commits pass no
 * filter, so they would hold in the clear what is meant to be encrypted. `dirty` are the files that a run may quote
 * although git cannot read them.
 */
export async function requireUnfiltered(
  repository: Repository,
  layout: Layout,
  dirty: readonly string[],
): Promise<void> {
  const folder = join(repository.root, "fields");
  const fields = new Set(["runs", ...namesIn(folder), ...Object.keys(layout.mounts)]);
  const generated = [...fields].flatMap((field) => ["md", "placement.yaml"].map((end) => `fields/${field}/_/*.${end}`));
  const paths = [...dirty, ...generated];
  const input = paths.map((path) => `${repository.toGit(path)}\0`).join("");
  const answers = await repository.git.fields(["check-attr", "-z", "--stdin", "filter"], { input });
  const at = paths.findIndex((_, rank) => !/^(?:unspecified|unset)$/.test(answers[3 * rank + 2] ?? ""));
  if (at < 0) return;
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `Git stores ${paths[at]?.replace(/_\/\*\..*/, "")} through the filter "${answers[3 * at + 2]}". A run's commits would pass it by, as plain text.`,
    { hint: "Keep such notes outside the workspace, or exempt its notes with `-filter` in .gitattributes." },
  );
}
