import { dim, lines, table } from "./terminal.ts";

const cellOf = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const rowOf = (item: unknown): string[] => (item instanceof Object ? Object.values(item) : [item]).map(cellOf);

/** Any result as text: a line for each key, and a row for each item of a list. */
export function renderData(result: object): string {
  return lines(
    ...Object.entries(result).map(([key, value]) =>
      Array.isArray(value)
        ? lines(dim(`${key}:`), table(value.map(rowOf), "  "))
        : value !== undefined && `${dim(`${key}:`)} ${cellOf(value)}`,
    ),
  );
}
