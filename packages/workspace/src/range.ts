import { FieldworkError } from "@fieldwork/core";

/** The two revisions of `a..b` or `a...b`. One that is left out is `HEAD`. */
export function rangeEnds(range: string): [start: string, end: string] {
  const [start, end, ...rest] = range.split(/\.{2,3}/);
  if (end !== undefined && rest.length === 0) return [start || "HEAD", end || "HEAD"];
  throw new FieldworkError("USAGE", `"${range}" is no range.`, { hint: "Write it as main..topic." });
}
