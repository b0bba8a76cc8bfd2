import { align, isNarrower } from "../alignment.ts";
import { type Detector, differInFigures } from "./clash.ts";

/** `a` demands what `b` leaves to choice. */
export const forceClash: Detector = (a, b) => {
  if (a.force !== "must" || a.denial || b.denial || differInFigures(a, b)) return undefined;
  const alignment = align(a, b);
  // "Can" mostly reports an ability, and a permission differs from a duty only when all else is the same.
  const isLeftOpen =
    b.force === "optional" ||
    (/^may$/i.test(b.forceText) &&
      alignment.a.own.length === 0 &&
      alignment.b.own.length <= 1 &&
      !/\bonly\b/i.test(b.text));
  if (!isLeftOpen || (isNarrower(alignment.a) && !isNarrower(alignment.b))) return undefined;
  return {
    kind: "force",
    summary: "One requires what the other leaves optional",
    alignment,
  };
};
