import { isSame, type Quantity } from "@fieldwork/text";
import type { Alignment } from "../alignment.ts";
import type { Claim } from "../claims.ts";

/** One nameable way in which two claims disagree, provided that they are about the same thing. */
export interface Clash {
  kind: "quantity" | "denial" | "force" | "exclusion" | "opposite" | "product" | "choice";
  /** Opens the why. */
  summary: string;
  /** What the claims are about, with the disagreement set aside. */
  alignment: Alignment;
}

/** Looks one way round. Each is also tried with the claims swapped. */
export type Detector = (a: Claim, b: Claim) => Clash | undefined;

/** The quantities of `a` that `b` does not repeat. */
export function unmatched(a: Claim, b: Claim): Quantity[] {
  return a.quantities.filter((x) => !b.quantities.some((y) => isSame(x, y)));
}

/** Each has a figure or a day of its own, so they speak of different cases. */
export function differInFigures(a: Claim, b: Claim): boolean {
  return unmatched(a, b).length > 0 && unmatched(b, a).length > 0;
}
