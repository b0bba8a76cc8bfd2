import { type AppraiseOptions, appraise } from "@fieldwork/patterns/appraise";
import { recordInWords } from "@fieldwork/patterns/listing";
import type { Context, Outcome } from "../outcome.ts";
import { lines, wrapped, yellow } from "../render/terminal.ts";
import { withProgress } from "../running.ts";

export async function run(context: Context, name: string, options: AppraiseOptions): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) =>
    appraise(workspace, name, { ...options, ...starter }),
  );
  const { agent, dispatch, verdict, why, overruled, pattern, record } = json;
  const text = (): string =>
    lines(
      wrapped("", `${agent} finds the work of ${dispatch} ${verdict}${why ? `: ${why}` : "."}`),
      overruled && yellow("A person has judged it too, and their word stands."),
      `The record of ${pattern}: ${recordInWords(record)}.`,
    );
  return { json, text };
}
