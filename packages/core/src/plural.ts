export const nounFor = (count: number, one: string, many = `${one}s`): string => (count === 1 ? one : many);

export const plural = (count: number, one: string, many?: string): string => `${count} ${nounFor(count, one, many)}`;
