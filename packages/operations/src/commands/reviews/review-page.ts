import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { FieldworkError, messageOf } from "@fieldwork/core";
import type { Review } from "@fieldwork/review/review";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { reviewSheet } from "../../canvas/review-sheet.ts";
import { Outcome, type Person } from "../../operation.ts";

/** With no file `named`, the page goes to a pipe if there is one, and else to a file named after the run. */
export async function writeReviewPage(person: Person, review: Review, named: string | true): Promise<Outcome> {
  const html = await person.reviewPage(await inWorkspace(person.cwd, (workspace) => reviewSheet(workspace, review)));
  if (named === true && !person.json && person.isPiped()) return new Outcome(review, () => html);
  const file = named === true ? `review-${review.id}.html` : named;
  try {
    writeFileSync(resolve(person.cwd, file), html);
  } catch (cause) {
    throw new FieldworkError("USAGE", `${file} cannot be written: ${messageOf(cause)}`, { cause });
  }
  return new Outcome({ ...review, file }, () => `Wrote ${file}: ${review.summary}. It opens with no server.`);
}
