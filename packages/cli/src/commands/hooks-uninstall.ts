import { uninstallHooks } from "@fieldwork/workspace/hooks/install";
import type { Context, Outcome } from "../outcome.ts";
import { renderHooksLeft } from "../render/hooks.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await uninstallHooks(cwd);
  const { removed } = json;
  const text = (): string =>
    lines(
      removed.length > 0 ? `Removed ${removed.join(", ")}.` : "There was no hook of Fieldwork's to remove.",
      renderHooksLeft(json),
    );
  return { json, text };
}
