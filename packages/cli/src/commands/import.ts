import { plural } from "@fieldwork/core/plural";
import { shellWord } from "@fieldwork/core/shell";
import { type ImportOptions, importNotes } from "@fieldwork/workspace/edits/import";
import type { Skipped } from "@fieldwork/workspace/edits/import-sources";
import { isOtherProse } from "@fieldwork/workspace/edits/left-out";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { listed } from "../render/skipped.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, path: string, options: ImportOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => importNotes(workspace, path, options));
  const { field, imported, unchanged, attachments, skipped, adjusted, files } = json;
  const isRoutine = ({ file, reason }: Skipped): boolean =>
    (reason === "not markdown" && !isOtherProse(file)) || reason === "hidden";
  const what = `${plural(imported, "note")}${attachments > 0 ? ` and ${plural(attachments, "attachment")}` : ""}`;
  const text = (): string =>
    lines(
      files.length > 0 ? renderSaved(`Imported ${what} into ${field}`, json) : "Nothing was imported.",
      unchanged > 0 && `${plural(unchanged, "note")} had not changed.`,
      listed(
        skipped.filter((each) => !isRoutine(each)),
        "skipped",
      ),
      listed(skipped.filter(isRoutine), "skipped"),
      listed(adjusted, "adjusted"),
      imported > 0 && `Next: fieldwork run triad --field ${shellWord(field)}`,
    );
  return { json, text };
}
