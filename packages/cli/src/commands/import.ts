import { type ImportOptions, importNotes } from "@fieldwork/engine/person/import";
import type { Skipped } from "@fieldwork/engine/person/import-sources";
import { inCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { dim, lines, plural, shellWord } from "../render/terminal.ts";

const NAMED = 10;

/** The first few, since a large folder can have thousands. */
function listed(items: readonly Skipped[], verb: string): string {
  return lines(
    ...items
      .slice(0, NAMED)
      .map(({ file, line, column, reason }) => `  ${verb} ${file}${line ? `:${line}:${column}` : ""}: ${reason}`),
    items.length > NAMED && dim(`  ${verb} ${items.length - NAMED} more, which --json lists`),
  );
}

export async function run({ cwd }: Context, path: string, options: ImportOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => importNotes(workspace, path, options));
  const { field, imported, unchanged, attachments, skipped, adjusted, files } = json;
  const isRoutine = ({ reason }: Skipped): boolean => reason === "not markdown" || reason === "hidden";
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
