import type { Saved } from "@fieldwork/workspace/edits/save";
import { dim, lines, yellow } from "./terminal.ts";

/** What a person's write did, and whether it is committed. */
export function renderSaved(did: string, { commit, files, notice }: Saved): string {
  if (files.length === 0) return "Nothing changed: the field already says that.";
  return lines(
    `${did} ${dim(commit ? `(commit ${commit.slice(0, 7)})` : "(not committed)")}`,
    notice && yellow(notice),
  );
}
