import type { Section } from "./section.ts";

/** The rows that the targets read. */
export const TRIAD = {
  edit: "Triad after a one-note edit, models loaded",
  unchanged: "Model calls on unchanged text",
};

export const triad: Section = async ({ report }) => {
  report(TRIAD.edit, "not measured", "ms");
  report(TRIAD.unchanged, "not measured", "count");
};
