export interface Ranked<Item> {
  item: Item;
  score: number;
}

/** Puts an item in its place in a list that holds the best `limit`, best first. By default the smaller item wins a tie. */
export function offer<Item>(
  list: Ranked<Item>[],
  limit: number,
  offered: Ranked<Item>,
  winsTie = (one: Item, other: Item): boolean => one < other,
): void {
  const { item, score } = offered;
  let place = list.length;
  for (; place > 0; place--) {
    const above = list[place - 1] as Ranked<Item>;
    if (above.score > score || (above.score === score && winsTie(above.item, item))) break;
    if (place < limit) list[place] = above;
  }
  if (place < limit) list[place] = offered;
}
