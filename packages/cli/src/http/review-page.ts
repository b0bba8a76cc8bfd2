import type { ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import { reportPage } from "@fieldwork/web/review/report";
import { readAssets } from "./assets.ts";

export function reviewPage(sheet: ReviewSheet): string {
  const assets = readAssets();
  return reportPage(sheet, ["base.css", "review.css", "changes.css"].map((name) => assets.get(name)).join("\n"));
}
