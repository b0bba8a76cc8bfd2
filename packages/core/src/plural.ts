export const nounFor = (count: number, one: string, many = `${one}s`): string => (count === 1 ? one : many);

export const plural = (count: number, one: string, many?: string): string => `${count} ${nounFor(count, one, many)}`;

/** "a, b and 3 more". */
export const firstOf = (items: readonly string[], most = 1): string =>
  `${items.slice(0, most).join(", ")}${items.length > most ? ` and ${items.length - most} more` : ""}`;
