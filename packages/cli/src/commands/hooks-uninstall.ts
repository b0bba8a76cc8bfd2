import { uninstallHooks } from "@fieldwork/engine/hooks/install";
import type { Context, Outcome } from "../outcome.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await uninstallHooks(cwd);
  const { removed, restored, set_aside, still_called_by } = json;
  const text = (): string =>
    lines(
      removed.length > 0 ? `Removed ${removed.join(", ")}.` : "There was no hook of Fieldwork's to remove.",
      restored.length > 0 && `Put back your own ${restored.join(", ")}.`,
      ...set_aside.map((file) => `Saved ${file}, which no longer runs.`),
      ...still_called_by.map((file) => `${file} still runs \`fieldwork hooks run\`. Remove that line yourself.`),
    );
  return { json, text };
}
