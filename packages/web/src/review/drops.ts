import type { Card } from "@fieldwork/operations/canvas/review-sheet";
import { useLayoutEffect } from "preact/hooks";
import { useKept } from "../kept.ts";
import { replaceQuery } from "../route.ts";

/** Numbers shift as a run goes on, so a link names a finding by its commit, if it has one. */
const nameOf = ({ commit, id }: Card): string => (commit ?? id).slice(0, 8);

/** The cards that the reviewer has dropped, and a function to set them. A link's drops replace those that were kept. */
export function useDrops(run: string, cards: Card[], query: URLSearchParams): [Card[], (dropped: Card[]) => void] {
  const [kept, keep] = useKept(`drops ${run}`);
  const names = query.has("drop") ? query.getAll("drop") : kept.split(" ").filter(Boolean);
  const set = (drop: string[]): void => {
    keep(drop.join(" "));
    replaceQuery({ drop });
  };
  useLayoutEffect(() => {
    if (query.getAll("drop").join(" ") !== kept) set(names);
  }, [query]);
  return [cards.filter((card) => names.includes(nameOf(card))), (dropped) => set(dropped.map(nameOf))];
}
