import { type ImportOptions, importNotes } from "@fieldwork/engine/person/import";
import { inCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { dim, lines, plural, shellWord } from "../render/terminal.ts";

const NAMED = 5;

export async function run({ cwd }: Context, path: string, options: ImportOptions): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => importNotes(workspace, path, options));
  const { field, imported, unchanged, skipped, adjusted } = json;
  const isRoutine = ({ reason }: { reason: string }): boolean => reason === "not markdown" || reason === "hidden";
  const routine = skipped.filter(isRoutine);
  const text = (): string =>
    lines(
      imported > 0 ? renderSaved(`Imported ${plural(imported, "note")} into ${field}`, json) : "Nothing new to import.",
      unchanged > 0 && `${plural(unchanged, "note")} had not changed.`,
      ...[...skipped.filter((each) => !isRoutine(each)), ...routine.slice(0, NAMED)].map(
        ({ file, reason }) => `  skipped ${file}: ${reason}`,
      ),
      routine.length > NAMED && dim(`  skipped ${routine.length - NAMED} more that are hidden or not markdown`),
      ...adjusted.map(({ file, reason }) => `  ${file}: ${reason}`),
      imported > 0 && `Next: fieldwork run triad --field ${shellWord(field)}`,
    );
  return { json, text };
}
