import { FieldworkError } from "@fieldwork/core/errors";
import { type DischargeOptions, discharge } from "@fieldwork/safety/discharge";
import { givenCommand } from "../given-command.ts";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";
import { withProgress } from "../running.ts";

export async function run(
  context: Context,
  trip: string,
  words: string[],
  options: DischargeOptions & { model?: string },
): Promise<Outcome> {
  if (words.length > 0 && !options.rerun)
    throw new FieldworkError("USAGE", "A command is taken only with --rerun.", {
      hint: 'Give a reason with --reason "…".',
    });
  const command = words.length > 0 ? givenCommand(words) : undefined;
  const json = await withProgress(context, (workspace, starter) =>
    discharge(workspace, trip, { ...options, command }, { ...starter, model: options.model }),
  );
  return { json, text: () => renderActed("Discharged", json) };
}
