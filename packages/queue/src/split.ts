import { descendants, FieldworkError } from "@fieldwork/core";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { AdmittedRun } from "@fieldwork/runtime/run";
import { completes } from "@fieldwork/workspace/models/backend";
import { MOST_PARTS, type Order } from "./order.ts";

const CHUNKS_A_PART = 200;
/** Each part reads the whole field, so parts beyond the workers only add work. A few wait for workers to come. */
const PARTS_WITHOUT_WORKERS = 4;

const isSplittable = ({ name, builtIn, split }: Invocable): boolean => (builtIn ? name === "sentinel" : split === true);

/** Built-ins that gain nothing from a split and allow one: they rank the whole field, and need nothing of what the other parts find. */
const staysWhole = ({ name, builtIn }: Invocable): boolean =>
  builtIn === true && ["binder", "composer", "questioner"].includes(name);

/** The binder goes with the sentinel, since only the part that judges a pair knows whether it is in tension. */
export const isInEveryPart = (invocable: Invocable): boolean =>
  isSplittable(invocable) || (invocable.builtIn === true && invocable.name === "binder");

const nameOf = ({ agent, name }: Invocable): string => agent ?? name;

/**
 * Shares a field's ids out in ranges of equal size. Every part still reads the whole field: a range says only which
 * findings are its to make.
 */
export function planParts(
  { beginning, backend, grant, invocables }: AdmittedRun,
  asked: number | undefined,
  workers: number,
): { parts: Order["parts"]; notice?: string } {
  const whole = [{ names: invocables.map(nameOf) }];
  const obstacle = invocables.find((each) => !isSplittable(each) && !staysWhole(each));
  const unsplit = grant.pattern
    ? invocables[0]
    : (obstacle ?? (invocables.some(isSplittable) ? undefined : invocables[0]));
  if (unsplit && (asked ?? 1) > 1)
    throw new FieldworkError("USAGE", `${nameOf(unsplit)} needs the whole field, so this run cannot be split.`, {
      hint: "Leave out --parts. The sentinel splits, and so does a program of yours that says `split: true`.",
    });
  if (unsplit) return { parts: whole };

  const ids = [...descendants(beginning.start.field, grant.field)].sort();
  const fitting = Math.min(Math.ceil(ids.length / CHUNKS_A_PART), Math.max(workers, PARTS_WITHOUT_WORKERS), MOST_PARTS);
  const count = Math.min(asked ?? fitting, ids.length);
  if (count <= 1) return { parts: whole };
  if (asked === undefined && completes(backend)) {
    const notice = `Each part would have a budget of its own for ${backend}, so the field stays whole. --parts ${count} splits it.`;
    return { parts: whole, notice };
  }
  // With models, each part applies the sentinel's caps to its own pairs, so a field that fills them yields more
  // conflicts split than whole. With `lexical` the findings are the same.
  const edge = (at: number): string | undefined => (at === 0 ? undefined : ids[Math.floor((at * ids.length) / count)]);
  return {
    parts: Array.from({ length: count }, (_, at) => ({
      names: invocables.filter((each) => at === 0 || isInEveryPart(each)).map(nameOf),
      from: edge(at),
      before: edge(at + 1),
    })),
  };
}
