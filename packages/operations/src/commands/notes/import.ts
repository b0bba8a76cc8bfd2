import { plural, shellWord } from "@fieldwork/core";
import { importNotes } from "@fieldwork/workspace/edits/import";
import type { Skipped } from "@fieldwork/workspace/edits/import-sources";
import { isOtherProse } from "@fieldwork/workspace/edits/left-out";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, flag, operation, option, required } from "../../operation.ts";
import { lines, listed, renderSaved } from "../../render/index.ts";
import { listedSkipped } from "../../render/skipped.ts";
import { commit } from "../options.ts";

export default operation({
  example: "import ~/notes --field notes",
  details:
    "Copies markdown and the attachments that it uses. Skips whatever git ignores, at the source or here. Repeat it to bring in changes: notes that you edited, moved or removed here are skipped, and notes deleted at the source stay. With --split, a document of over 800 characters becomes a folder of its sections. Links to its headings then lead to the document, and `check` lists them.",
  input: {
    path: argument("<path>"),
    field: required(option("--field <field>", "the field to copy them into")),
    split: flag("--split", "cut long documents at their headings"),
    overwrite: flag("--overwrite", "replace notes that were edited here since the last import"),
    force: flag("--force", "take the source even if git ignores it as a whole"),
    commit,
  },
  run: ({ path, ...options }, { cwd }) => inCheckout(cwd, (workspace) => importNotes(workspace, path, options)),
  text(result) {
    const { field, imported, unchanged, attachments, skipped, adjusted, files } = result;
    const isRoutine = ({ file, reason }: Skipped): boolean =>
      (reason === "not markdown" && !isOtherProse(file)) || reason === "hidden";
    const what = `${plural(imported, "note")}${attachments > 0 ? ` and ${plural(attachments, "attachment")}` : ""}`;
    return lines(
      files.length > 0 ? renderSaved(`Imported ${what} into ${field}`, result) : "Nothing was imported.",
      unchanged > 0 && `${plural(unchanged, "note")} had not changed.`,
      listedSkipped(skipped, isRoutine, "markdown"),
      listed(adjusted, "adjusted"),
      imported > 0 && `Next: fieldwork run triad --field ${shellWord(field)}`,
    );
  },
});
