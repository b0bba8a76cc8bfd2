import { existsSync, readFileSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { LAYOUTS } from "./corpus/notes.ts";
import { UNITS } from "./section.ts";

const figure = z.object({
  section: z.string(),
  what: z.string(),
  size: z.number(),
  layout: z.enum(LAYOUTS),
  /** A string says why there is no number. */
  value: z.union([z.number(), z.string()]),
  unit: z.enum(UNITS),
});

export type Figure = z.infer<typeof figure>;
export type Case = Pick<Figure, "size" | "layout">;
export type Row = readonly [section: string, what: string];

export const isIn = (a: Case, b: Case): boolean => a.size === b.size && a.layout === b.layout;
export const titleOf = ({ size, layout }: Case): string => `${size.toLocaleString("en")} ${layout}`;

export const rounded = (value: number): string =>
  value.toLocaleString("en", Math.abs(value) < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });

export function shown({ value, unit }: Pick<Figure, "value" | "unit">): string {
  if (typeof value === "string") return value;
  if (unit === "ms" && value >= 1000) return `${(value / 1000).toFixed(1)} s`;
  return unit === "count" ? rounded(value) : `${rounded(value)} ${unit}`;
}

/** Everything measured so far. With a file, that includes earlier runs, whose rows a rerun replaces. */
export class Figures {
  #all: Figure[];
  readonly #file: string | undefined;

  constructor(file?: string) {
    this.#file = file;
    this.#all = file && existsSync(file) ? z.array(figure).parse(JSON.parse(readFileSync(file, "utf8"))) : [];
  }

  get all(): readonly Figure[] {
    return this.#all;
  }

  /** The workspaces that have figures, from the smallest. */
  get cases(): Case[] {
    const distinct = new Map(this.#all.map(({ size, layout }) => [titleOf({ size, layout }), { size, layout }]));
    return [...distinct.values()].sort(
      (a, b) => a.size - b.size || LAYOUTS.indexOf(a.layout) - LAYOUTS.indexOf(b.layout),
    );
  }

  find([section, what]: Row, where: Case): Figure | undefined {
    return this.#all.find((each) => each.section === section && each.what === what && isIn(each, where));
  }

  replace(section: string, where: Case, measured: readonly Figure[]): void {
    this.#all = [...this.#all.filter((each) => each.section !== section || !isIn(each, where)), ...measured];
    if (this.#file) writeFileSync(this.#file, JSON.stringify(this.#all, undefined, 1));
  }
}
