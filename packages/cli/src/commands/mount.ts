import { firstOf, plural } from "@fieldwork/core/plural";
import { shellWord } from "@fieldwork/core/shell";
import { mount } from "@fieldwork/workspace/edits/mount";
import type { EditOptions } from "@fieldwork/workspace/edits/save";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderProblem } from "../render/problems.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, folder: string, options: EditOptions & { as: string }): Promise<Outcome> {
  const json = await inCheckout(cwd, (workspace) => mount(workspace, folder, options.as, options));
  const { field, chunks, skipped, problems } = json;
  const text = (): string =>
    lines(
      renderSaved(`Mounted ${json.folder} as ${field}, with ${plural(chunks, "note")}`, json),
      ...[...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
        const files = skipped.flatMap((each) => (each.reason === reason ? each.file : []));
        return `  skipped ${firstOf(files, 3)}: ${reason}`;
      }),
      ...problems.map(renderProblem),
      chunks > 0 && `Next: fieldwork run triad --field ${shellWord(field)}`,
    );
  return { json, text };
}
