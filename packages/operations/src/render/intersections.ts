import { plural } from "@fieldwork/core";
import type { Intersections } from "@fieldwork/workspace/intersections";
import { bold, cyan, dim, lines, red, wrapped } from "./terminal.ts";

export const NO_STAMP = "“Holds” means that no conflict is marked there, not that the note is true.";

export function renderIntersections({ dimensions, holds, total, items }: Intersections): string {
  const count =
    total === 0 ? "it meets no other dimension yet" : `holds at ${holds} of ${plural(total, "intersection")}`;
  return lines(
    bold(`On ${dimensions.join(" and ")}: ${count}`),
    ...items.flatMap((item, at) => [
      `  ${item.holds ? "holds    " : red("conflict ")} ${cyan(item.with)} ${dim(`(${item.dimensions.join(", ")})`)}`,
      item.why !== items[at + 1]?.why && item.why && wrapped("            ", dim(item.why)),
    ]),
    total > 0 && dim(NO_STAMP),
  );
}
