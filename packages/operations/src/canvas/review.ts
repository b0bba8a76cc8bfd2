import { listRuns } from "@fieldwork/canvas/run-list";
import { accept } from "@fieldwork/review/accept";
import { reject } from "@fieldwork/review/reject";
import { review } from "@fieldwork/review/review";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { get, name, post, words } from "./call.ts";
import { reviewSheet } from "./review-sheet.ts";

export const CALLS = {
  runs: get({}, ({ canvas }) => listRuns(canvas)),
  review: get({ run: name }, ({ canvas, model }, { run }) =>
    canvas.fresh(async (workspace) => reviewSheet(workspace, await review(workspace, run, { model }))),
  ),
  // Here and in `reject`, `tip` is the commit at which the page showed the run.
  accept: post(
    { run: name, tip: name, without: z.array(name), settle: z.record(z.string(), z.enum(["mine", "theirs"])) },
    ({ canvas }, { run, tip, without, settle }) => {
      const chosen = { without, settle: new Map(Object.entries(settle)), attended: true, shown: tip };
      return inAnyCheckout(canvas.repository.root, (workspace) => accept(workspace, run, chosen));
    },
  ),
  reject: post({ run: name, tip: name, why: words.optional() }, ({ canvas }, { run, tip, why }) =>
    inAnyCheckout(canvas.repository.root, (workspace) => reject(workspace, run, why, tip)),
  ),
};
