import type { DeclaredChunk } from "@fieldwork/client";
import { extract } from "@fieldwork/text";
import { pairPlacement } from "../field/findings.ts";
import { MATERIAL, PATTERN, PURPOSE } from "./dimensions.ts";
import type { LayeredClaim } from "./sorting.ts";

/** A tension between claims on different dimensions. */
export interface LayerTension {
  /** The claim that goes against the other. */
  breaks: LayeredClaim;
  limit: LayeredClaim;
  /** The claim without which the two would not disagree. */
  third?: LayeredClaim;
  /** What had brought `breaks` and `third` together. */
  tie?: "binding" | "answer";
  detail: string;
  /** In a completion model's words. */
  reason?: string;
  score: number;
}

/** Opens a why, and names the dimensions. */
export function between(a: string, b: string): string {
  const has = (name: string): boolean => a === name || b === name;
  if (has(MATERIAL.name) && has(PATTERN.name)) return "A fact does not fit a pattern (material against pattern)";
  if (has(PATTERN.name) && has(PURPOSE.name)) return "A pattern violates a purpose (pattern against purpose)";
  if (has(MATERIAL.name) && has(PURPOSE.name)) return "A fact falls short of a purpose (material against purpose)";
  return `Two dimensions disagree (${a} against ${b})`;
}

function whyOf({ breaks, limit, third, tie, detail, reason }: LayerTension): string {
  const [said, against] = [breaks, limit].map(({ passage }) => extract(passage.text));
  const how = reason ? `. ${reason}` : detail && `, ${detail}`;
  if (!third) return `${between(breaks.dimension.name, limit.dimension.name)}${how}: ${said} but ${against}.`;
  const two = [...new Set([third.dimension.name, breaks.dimension.name])].join(" and ");
  const opening = `${tie ? `This ${tie === "binding" ? "link" : tie} does not hold` : "Two claims do not hold together"} from a third angle (${two} against ${limit.dimension.name})`;
  return `${opening}${how}: ${extract(third.passage.text)} and ${said}, but ${against}.`;
}

/** A tension, and its third angle if it has one. Editing any of the three passages away closes it. */
export function markerOf(strain: LayerTension): [DeclaredChunk, ...DeclaredChunk[]] {
  const { breaks, limit, third, score } = strain;
  const quotes: [string, string] = [breaks.passage.quote, limit.passage.quote];
  const tension = pairPlacement("tension", { a: breaks.note, b: limit.note, why: whyOf(strain), quotes, score });
  if (!third || third.note === breaks.note) return [tension];
  const angle = {
    scope_id: breaks.note.id,
    type: "relates" as const,
    kind: "angle",
    quotes: [third.passage.quote, quotes[0]],
  };
  return [tension, { id: third.note.id, placements: [angle] }];
}
