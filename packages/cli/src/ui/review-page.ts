import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { FieldworkError, messageOf } from "@fieldwork/core/errors";
import type { Review } from "@fieldwork/review/review";
import { reportPage } from "@fieldwork/web/review/report";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { readAssets } from "./assets.ts";
import { reviewSheet } from "./sheet.ts";

/** With no file `named`, the page goes to a pipe if there is one, and else to a file named after the run. */
export async function writeReviewPage({ cwd, json }: Context, review: Review, named: string | true): Promise<Outcome> {
  const assets = readAssets();
  const styles = ["base.css", "review.css"].map((name) => assets.get(name)).join("\n");
  const html = reportPage(await inWorkspace(cwd, (workspace) => reviewSheet(workspace, review)), styles);
  if (named === true && !json && !process.stdout.isTTY) return { json: review, text: () => html };
  const file = named === true ? `review-${review.id}.html` : named;
  try {
    writeFileSync(resolve(cwd, file), html);
  } catch (cause) {
    throw new FieldworkError("USAGE", `${file} cannot be written: ${messageOf(cause)}`, { cause });
  }
  return { json: { ...review, file }, text: () => `Wrote ${file}: ${review.summary}. It opens with no server.` };
}
