import { FieldworkError, shellWord } from "@fieldwork/core";
import type { OpenConflict } from "@fieldwork/review/changes/conflicts";
import { type InputOf, list, type Person } from "../../operation.ts";
import { renderConflict } from "../../render/index.ts";

export const SIDES = {
  mine: list("--mine <file>", "in a merge conflict over this file, this branch wins; . means every file"),
  theirs: list("--theirs <file>", "in a merge conflict over this file, the other side wins; . means every file"),
};

export const CHOICES = {
  without: list("--without <findings>", "leave these findings out, by their numbers in the review: 3,7"),
  ...SIDES,
};

export type Winners = Map<string, "mine" | "theirs">;

export const leftOutBy = ({ without = [] }: InputOf<typeof CHOICES>): string[] =>
  without.flatMap((each) => each.split(/[,\s]+/)).filter(Boolean);

export function winnersBy({ mine = [], theirs = [] }: InputOf<typeof SIDES>): Winners {
  const winners: Winners = new Map();
  for (const path of mine) winners.set(path.replace(/^\.\//, ""), "mine");
  for (const path of theirs) winners.set(path.replace(/^\.\//, ""), "theirs");
  return winners;
}

/** The choices as flags to type, each after a space. */
export function flagsOf(choices: InputOf<typeof CHOICES>): string {
  const without = leftOutBy(choices).join(",");
  const sides = [...winnersBy(choices)].map(([path, side]) => ` --${side} ${shellWord(path)}`);
  return (without && ` --without ${shellWord(without)}`) + sides.join("");
}

/** Runs `attempt` with the sides that the flags chose. In a terminal, it asks about any conflict that is left. */
export async function settling<T>(
  person: Person,
  sides: InputOf<typeof SIDES>,
  attempt: (winners: Winners) => Promise<T>,
): Promise<T> {
  const winners = winnersBy(sides);
  try {
    return await attempt(winners);
  } catch (error) {
    const { conflicts = [] }: { conflicts?: OpenConflict[] } =
      (error instanceof FieldworkError && error.context.details) || {};
    if (conflicts.length === 0 || !person.canAsk()) throw error;
    for (const conflict of conflicts) {
      person.tell(renderConflict(conflict));
      const answer = await person.choose(
        "Where both changed the same lines, keep [m]ine or [t]heirs, or [s]top?",
        "mts",
      );
      if (answer === "s") throw error;
      winners.set(conflict.path, answer === "m" ? "mine" : "theirs");
    }
    return attempt(winners);
  }
}
