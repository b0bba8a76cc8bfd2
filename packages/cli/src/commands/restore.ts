import { restore } from "@fieldwork/safety/restore";
import type { Context, Outcome } from "../outcome.ts";
import { lines, paragraphs, yellow } from "../render/terminal.ts";

export async function run(
  { cwd }: Context,
  id: string,
  names: string[],
  { dryRun = false }: { dryRun?: boolean },
): Promise<Outcome> {
  const json = await restore(cwd, id, names, dryRun);
  const { restored, left, undo } = json;
  const text = (): string =>
    paragraphs(
      restored.length + left.length === 0 && `Everything is as it was before ${json.run}.`,
      restored.length > 0 &&
        lines(dryRun ? "Would undo:" : "Undid:", ...restored.map(({ name, change }) => `  ${change}: ${name}`)),
      left.length > 0 &&
        lines(yellow("Left as it is:"), ...left.map(({ name, change, reason }) => `  ${change}: ${name}. ${reason}`)),
      undo && `What this replaced is kept: \`fieldwork restore ${undo}\` brings it back.`,
    );
  return { json, text, failed: left.length > 0 };
}
