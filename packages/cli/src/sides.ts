import { FieldworkError } from "@fieldwork/core/errors";
import type { OpenConflict } from "@fieldwork/review/changes/conflicts";
import { type Context, print } from "./outcome.ts";
import { canAsk, choose } from "./prompt.ts";
import { renderConflict } from "./render/problems.ts";

export interface SideOptions {
  mine?: string[];
  theirs?: string[];
}

type Winners = Map<string, "mine" | "theirs">;

/** Runs `attempt` with the sides that the flags chose. In a terminal, it asks about any conflict that is left. */
export async function settling<T>(
  context: Context,
  { mine = [], theirs = [] }: SideOptions,
  attempt: (winners: Winners) => Promise<T>,
): Promise<T> {
  const winners: Winners = new Map();
  for (const path of mine) winners.set(path.replace(/^\.\//, ""), "mine");
  for (const path of theirs) winners.set(path.replace(/^\.\//, ""), "theirs");
  try {
    return await attempt(winners);
  } catch (error) {
    const { conflicts = [] }: { conflicts?: OpenConflict[] } =
      (error instanceof FieldworkError && error.context.details) || {};
    if (conflicts.length === 0 || !canAsk(context)) throw error;
    for (const conflict of conflicts) {
      print(process.stderr, renderConflict(conflict));
      const answer = await choose("Where both changed the same lines, keep [m]ine or [t]heirs, or [s]top?", "mts");
      if (answer === "s") throw error;
      winners.set(conflict.path, answer === "m" ? "mine" : "theirs");
    }
    return attempt(winners);
  }
}
