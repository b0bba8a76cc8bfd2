import { type Case, type Figures, shown, titleOf } from "./figures.ts";

export function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}

/** A column for each workspace. Rows and columns with nothing in them are left out. */
export function tableByCase(
  cases: readonly Case[],
  rows: readonly (readonly [string, (where: Case) => string | undefined])[],
): string | undefined {
  const used = cases.filter((where) => rows.some(([, cell]) => cell(where)));
  const filled = rows.filter(([, cell]) => used.some(cell));
  if (filled.length === 0) return undefined;
  return table(
    ["", ...used.map(titleOf)],
    filled.map(([what, cell]) => [what, ...used.map((where) => cell(where) ?? "")]),
  );
}

export function sectionTable(figures: Figures, section: string): string | undefined {
  const rows = new Set(figures.all.filter((each) => each.section === section).map(({ what }) => what));
  const cell = (what: string, where: Case): string | undefined => {
    const figure = figures.find([section, what], where);
    return figure && shown(figure);
  };
  return tableByCase(
    figures.cases,
    [...rows].map((what) => [what, (where) => cell(what, where)]),
  );
}
