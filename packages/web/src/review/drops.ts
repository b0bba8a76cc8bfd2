import type { Card } from "@fieldwork/operations/canvas/review-sheet";
import { useLayoutEffect } from "preact/hooks";
import { replaceQuery } from "../route.ts";

/** The dropped findings by run. Opening another view or run takes them out of the address, which must not forget them. */
const remembered = new Map<string, string[]>();

/** Numbers shift as a run goes on, so a link names a finding by its commit, if it has one. */
const nameOf = ({ commit, id }: Card): string => (commit ?? id).slice(0, 8);

/** The findings that are left out because they need a dropped one, each with that one's number. */
export function lostWith(cards: readonly Card[], dropped: readonly Card[]): Map<number, number> {
  const lost = new Map<number, number>();
  const gone = new Set(dropped.map(({ number }) => number));
  for (const cause of gone)
    for (const { number, needs } of cards)
      if (needs.includes(cause) && !gone.has(number)) {
        gone.add(number);
        lost.set(number, cause);
      }
  return lost;
}

/** The cards that the reviewer has dropped, and a function to set them. */
export function useDrops(run: string, cards: Card[], query: URLSearchParams): [Card[], (dropped: Card[]) => void] {
  const names = query.has("drop") ? query.getAll("drop") : (remembered.get(run) ?? []);
  const keep = (drop: string[]): void => {
    remembered.set(run, drop);
    replaceQuery({ drop });
  };
  useLayoutEffect(() => {
    if (names.length > 0 && !query.has("drop")) keep(names);
    else remembered.set(run, names);
  }, [query]);
  return [cards.filter((card) => names.includes(nameOf(card))), (dropped) => keep(dropped.map(nameOf))];
}
