import { FieldworkError } from "@fieldwork/core/errors";
import { answer, answerBy } from "@fieldwork/safety/investigation";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";
import { withProgress } from "../running.ts";

export async function run(
  context: Context,
  trip: string,
  text: string | undefined,
  { by, model }: { by?: string; model?: string },
): Promise<Outcome> {
  if (by && text) throw new FieldworkError("USAGE", "Give an answer or --by, not both.");
  const json = await withProgress(context, (workspace, starter) =>
    by ? answerBy(workspace, trip, by, { ...starter, model }) : answer(workspace, trip, text),
  );
  return { json, text: () => renderActed("Answered", json) };
}
